from skills import carry_swiftly, grasp_from_above, locate_object, pull_drawer_open, set_down, travel_to

top_drawer_handle = locate_object("top drawer handle")
cabinet = locate_object("cabinet")
cream_cheese = locate_object("cream cheese")
pull_drawer_open(top_drawer_handle, cabinet)
top_drawer = locate_object("top drawer")
travel_to(cream_cheese)
held = grasp_from_above(cream_cheese)
carry_swiftly(held, top_drawer)
set_down(held, top_drawer)
