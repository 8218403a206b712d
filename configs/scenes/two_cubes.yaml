instruction: Lift the red cube with the primary arm and the green cube with the secondary arm
objects:
  red cube: {size_m: [0.04, 0.04, 0.04], colour: red, near: left}
  green cube: {size_m: [0.04, 0.04, 0.04], colour: green, near: right}
goal: [red cube lifted, green cube lifted]
