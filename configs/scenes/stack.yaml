instruction: Stack the red cube on the green cube and let go of it
objects:
  red cube: {size_m: [0.04, 0.04, 0.04], colour: red, near: left}
  green cube: {size_m: [0.05, 0.05, 0.04], colour: green, near: left}
goal: [red cube on green cube]
