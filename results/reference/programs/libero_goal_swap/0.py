from skills import locate_object, pull_drawer_open

middle_drawer_handle = locate_object("middle drawer handle")
cabinet = locate_object("cabinet")
pull_drawer_open(middle_drawer_handle, cabinet)
