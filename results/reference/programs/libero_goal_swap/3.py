from skills import (
    carry_swiftly_wide_squat_hollow_hurried_to_drawer,
    grasp_by_rim,
    locate_object,
    pull_drawer_open,
    set_down,
    travel_to,
)

top_drawer_handle = locate_object("top drawer handle")
cabinet = locate_object("cabinet")
bowl = locate_object("bowl")
pull_drawer_open(top_drawer_handle, cabinet)
top_drawer = locate_object("top drawer")
travel_to(bowl)
held = grasp_by_rim(bowl)
carry_swiftly_wide_squat_hollow_hurried_to_drawer(held, top_drawer)
set_down(held, top_drawer)
