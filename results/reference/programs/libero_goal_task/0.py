from skills import hook_drawer_open, locate_object

bottom_drawer_handle = locate_object("bottom drawer handle")
cabinet = locate_object("cabinet")
hook_drawer_open(bottom_drawer_handle, cabinet)
