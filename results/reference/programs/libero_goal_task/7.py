from skills import locate_object, turn_knob

stove_knob = locate_object("stove knob")
turn_knob(stove_knob, "off")
