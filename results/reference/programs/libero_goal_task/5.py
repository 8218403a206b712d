from skills import find_spot, locate_object, push_to_spot

cream_cheese = locate_object("cream cheese")
stove = locate_object("stove")
spot = find_spot(cream_cheese, "front", stove, gap=tune(0.35, 0.0, 0.6))
push_to_spot(cream_cheese, spot)
