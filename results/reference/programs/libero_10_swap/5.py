from skills import carry_lengthwise, grasp_from_above_narrow_tall_solid, lean_in_slot, locate_object

book = locate_object("book")
back_compartment = locate_object("back compartment")
held = grasp_from_above_narrow_tall_solid(book)
carry_lengthwise(held, back_compartment)
lean_in_slot(held, back_compartment)
