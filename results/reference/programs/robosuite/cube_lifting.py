from skills import grasp_from_above_narrow_squat_solid_2, lift_up, locate_object

red_cube = locate_object("red cube")
held = grasp_from_above_narrow_squat_solid_2(red_cube)
lift_up(held)
