from skills import (
    carry_swiftly,
    grasp_between_neighbours,
    grasp_can_in_clutter,
    locate_object,
    scan_with_wrist,
    set_down,
    share_space,
)

cheese = locate_object("cream cheese")
sauce = locate_object("tomato sauce")
basket = locate_object("basket")
scene = scan_with_wrist()


def deliver(held, index):
    spot = share_space(basket, index, 2)
    carry_swiftly(held, spot)
    set_down(held, spot)


deliver(grasp_can_in_clutter(sauce), 0)
deliver(grasp_between_neighbours(cheese, scene), 1)
result = get_task_context().metadata["episode_steps_used"]
