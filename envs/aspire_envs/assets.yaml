# How each asset looks, for `sim-masks`. This describes assets, never tasks. It is model-written, from renderings.
#   names     phrases for the whole object, the usual one first; the last word of each is a noun
#   aliases   phrases that fit only whole: a stove is a "hot plate", but no "plate"
#   colours   the dominant one first
#   shape, material, words   further words that fit it
#   scenery   true for what nobody would call an "object"
#   parts     the same fields for each part, which takes the object's colours and material unless it has its own, and:
#     geoms     a glob for BODY/GEOM that matches the part's geoms
#     within    where those geoms hold more than the part: the corners of a box in their body's frame, in metres
#
# A query that has just the words of a name, with the same noun, scores 1. One that ends in the noun of any name, and whose
# other words fit, scores 0.9 at most. So `milk box` also lets "box" find the milk, after whatever is named `box`.
# Colours are as rendered, whatever the key says: `white_bottle` is green.

# Scenery

table: &table
  names: [table, tabletop, table top, table surface, work surface, surface, workspace, desk, counter, countertop]
  aliases: [table center, center of the table]
  colours: [brown, beige, tan]
  shape: [flat, large]
  material: [wooden]
  words: [kitchen, dining, coffee, living, room, study]
  scenery: true
robosuite_table:
  <<: *table
  colours: [white]
  material: []
  words: [rectangular, plain]
floor:
  names: [floor, ground, floor surface, table, tabletop, table top, table surface, center table, work surface, surface,
    workspace]
  colours: [gray, beige, white]
  shape: [flat, large]
  material: [wooden]
  words: [tiled, tile, light]
  scenery: true
robot:
  names: [robot, robot arm, robotic arm, arm, manipulator]
  colours: [white, gray]
  words: [franka, panda]
  scenery: true
gripper:
  names: [gripper, robot gripper, robot hand, hand, end effector]
  colours: [white, gray, black]
  words: [franka, panda, robotic, parallel, jaw]
  scenery: true
  parts:
  - names: [gripper fingers, fingers, fingertips, jaws]
    geoms: '*finger*/*'

# Cans

alphabet_soup: &alphabet_soup
  names: [alphabet soup, alphabet soup can, soup can, soup, can, tin, tin can, soup container, cylinder]
  colours: [blue, yellow, orange]
  shape: [cylindrical, round, short, small]
  material: [metal]
  words: [canned, food]
bigger_alphabet_soup:
  <<: *alphabet_soup
  shape: [cylindrical, round, large]
tomato_sauce: &tomato_sauce
  names: [tomato sauce, tomato sauce can, sauce can, tomato can, canned tomatoes, can, tin, tin can, sauce container,
    cylinder]
  colours: [red, green]
  shape: [cylindrical, round, short, small]
  material: [metal]
  words: [food]
yellow_tomato_sauce:
  <<: *tomato_sauce
  colours: [blue, yellow, orange]

# Bottles

ketchup: &ketchup
  names: [ketchup, ketchup bottle, tomato ketchup, bottle, orange bottle, red bottle, ketchup container]
  colours: [orange, red]
  shape: [tall]
  material: [plastic]
  words: [sauce, condiment, squeeze, food]
  parts:
  - &ketchup_cap
    names: [ketchup cap, bottle cap, cap, lid]
    colours: [gray, white, silver]
    within: [[-1, 0.039, -1], [1, 1, 1]]
blue_ketchup:
  <<: *ketchup
  names: [ketchup, ketchup bottle, tomato ketchup, bottle, ketchup container]
  colours: [blue]
  parts:
  - {<<: *ketchup_cap, colours: [blue]}
bbq_sauce: &bbq_sauce
  names: [bbq sauce, bbq sauce bottle, bbq bottle, sauce bottle, bottle, sauce container]
  colours: [brown, red, orange]
  shape: [small]
  material: [plastic, glass]
  words: [dark, condiment, food]
  parts:
  - &bbq_cap
    names: [bbq sauce cap, bottle cap, cap, lid]
    colours: [red, orange, brown]
    within: [[-1, -1, 0.034], [1, 1, 1]]
green_bbq_sauce:
  <<: *bbq_sauce
  colours: [green, brown]
  parts:
  - {<<: *bbq_cap, colours: [green]}
salad_dressing: &salad_dressing
  names: [salad dressing, salad dressing bottle, dressing bottle, dressing, ranch dressing, ranch, bottle, white bottle,
    dressing container]
  colours: [green, white, gray]
  shape: [tall]
  material: [plastic]
  words: [creamy, condiment, food]
  parts:
  - &dressing_cap
    names: [salad dressing cap, bottle cap, cap, lid]
    colours: [green]
    within: [[-1, 0.039, -1], [1, 1, 1]]
new_salad_dressing: *salad_dressing
red_salad_dressing:
  <<: *salad_dressing
  colours: [red, white, gray]
  parts:
  - {<<: *dressing_cap, colours: [red]}
wine_bottle: &wine_bottle
  names: [wine bottle, bottle, wine]
  colours: [black, green]
  shape: [tall, thin, cylindrical]
  material: [glass]
  words: [dark]
  parts:
  - &neck
    names: [wine bottle neck, bottle neck, bottleneck, neck]
    shape: [thin, narrow]
    within: [[-1, -1, 0.097], [1, 1, 1]]
  - &bottle_body
    names: [wine bottle body, bottle body]
    within: [[-1, -1, -1], [1, 1, 0.097]]
  - &cork
    names: [cork, bottle cap, cap, stopper, bottle top]
    colours: [brown, tan, orange]
    material: [wooden]
    geoms: '*_g1'
white_bottle:
  <<: *wine_bottle
  colours: [green]
  words: [bright, light]
  parts:
  - *neck
  - *bottle_body
  - {<<: *cork, colours: [white, gray, silver], material: [plastic]}

# Cartons and boxes

milk: &milk
  names: [milk, milk carton, carton, milk box, milk package, milk container]
  colours: [red, white, orange]
  shape: [tall, rectangular]
  material: [cardboard, paper]
  words: [dairy, drink, food]
yellow_milk:
  <<: *milk
  colours: [yellow]
orange_juice:
  names: [orange juice, orange juice carton, juice carton, juice, oj, carton, orange juice box, juice box,
    juice package, juice container]
  colours: [orange, yellow]
  shape: [tall, rectangular]
  material: [cardboard, paper]
  words: [fruit, drink, food]
cream_cheese: &cream_cheese
  names: [cream cheese, cream cheese box, cheese, box, package, packet, pack, cheese block, cheese carton,
    cheese container]
  colours: [blue, white, purple, gray]
  shape: [small, rectangular, flat]
  material: [cardboard, paper]
  words: [light, pale, food]
red_cream_cheese:
  <<: *cream_cheese
  colours: [red, white, gray]
butter: &butter
  names: [butter, butter box, box, red box, orange box, package, packet, pack, butter block, butter stick,
    butter carton, butter container]
  colours: [red, orange, yellow]
  shape: [small, rectangular, flat]
  material: [cardboard, paper]
  words: [farm, fresh, food]
green_butter:
  <<: *butter
  names: [butter, butter box, box, package, packet, pack, butter block, butter stick, butter carton, butter container]
  colours: [green, yellow]
chocolate_pudding: &chocolate_pudding
  names: [chocolate pudding, chocolate pudding box, pudding, pudding box, chocolate, box, package, packet, pack,
    pudding carton, pudding container]
  colours: [brown]
  shape: [small, rectangular, flat]
  material: [cardboard, paper]
  words: [dark, instant, dessert, food]
green_chocolate_pudding:
  <<: *chocolate_pudding
  colours: [green]
  words: [instant, dessert, food]
cookies:
  names: [cookie box, cookies, biscuit box, box, package, packet, pack, cookie carton, cookie container]
  colours: [red, yellow, orange, white, brown]
  shape: [small, rectangular, flat]
  material: [cardboard, paper]
  words: [oatmeal, raisin, snack, checkered, food]

# Bowls, plates and mugs

akita_black_bowl: &akita_black_bowl
  names: [black bowl, akita black bowl, bowl, gray bowl, silver bowl, metal bowl]
  colours: [gray, black, silver]
  shape: [round, small]
  material: [ceramic, metal]
  words: [dark, patterned, speckled, textured, middle]
  parts:
  - &bowl_rim
    names: [bowl rim, rim, bowl edge]
    within: [[-1, -1, 0.047], [1, 1, 1]]
black_bowl: *akita_black_bowl
bigger_akita_black_bowl:
  <<: *akita_black_bowl
  shape: [round, large]
  parts:
  - {<<: *bowl_rim, within: [[-1, -1, 0.071], [1, 1, 1]]}
white_bowl:
  names: [white bowl, bowl]
  colours: [white, gray]
  shape: [round, small, shallow]
  material: [ceramic, porcelain]
  words: [plain, middle]
  parts:
  - {<<: *bowl_rim, within: [[-1, -1, 0.031], [1, 1, 1]]}
glazed_rim_porcelain_ramekin:
  names: [ramekin, ramekin cup]
  aliases: [ramekin bowl, small bowl, white bowl, small white bowl]
  colours: [white, gray, silver]
  shape: [round, small, cylindrical]
  material: [porcelain, ceramic, metal]
  words: [glazed, rim, ribbed, fluted]
plate: &plate
  names: [plate, dish, saucer]
  colours: [white, red, pink, gray]
  shape: [round, flat]
  material: [ceramic, porcelain]
  words: [dinner, striped, rimmed, rim, ringed, middle]
yellow_plate:
  <<: *plate
  colours: [yellow, white, gray]
porcelain_mug: &porcelain_mug
  names: [white mug, mug, cup, white cup, coffee mug, coffee cup]
  colours: [white, gray, silver]
  shape: [round, cylindrical]
  material: [porcelain, ceramic]
  words: [plain, textured, tea, middle]
  parts:
  - &mug_handle
    names: [mug handle, cup handle, handle]
    within: [[-1, -0.015, -1], [-0.032, 0.015, 0.102]]
red_coffee_mug:
  <<: *porcelain_mug
  names: [red mug, mug, cup, red cup, coffee mug, coffee cup]
  colours: [red]
  shape: [round, cylindrical, tall]
  words: [patterned, floral, tea, middle]
  parts:
  - {<<: *mug_handle, within: [[0.026, -0.015, -1], [1, 0.015, 0.122]]}
white_yellow_mug:
  <<: *porcelain_mug
  names: [yellow and white mug, yellow mug, mug, cup, yellow and white cup, yellow cup, coffee mug, coffee cup]
  colours: [yellow, white, gray]
  words: [tone, tea, middle]
  parts:
  - {<<: *mug_handle, colours: [yellow], within: [[0.032, -0.015, -1], [1, 0.015, 0.088]]}

# Cookware and appliances

moka_pot: &moka_pot
  names: [moka pot, coffee pot, pot, moka, mocha pot, coffee maker, espresso maker, percolator, kettle, teapot]
  colours: [silver, gray, white]
  material: [metal]
  words: [shiny, octagonal, italian, stovetop]
  parts:
  - names: [moka pot handle, pot handle, handle]
    colours: [black]
    material: [plastic]
    geoms: '*_g1'
    within: [[-1, 0.02, -1], [1, 1, 1]]
  - names: [moka pot lid knob, lid knob]
    colours: [black]
    material: [plastic]
    geoms: '*_g1'
    within: [[-1, -1, -1], [1, 0.02, 1]]
  - names: [moka pot body, pot body]
    geoms: '*_g0'
yellow_moka_pot:
  <<: *moka_pot
  colours: [yellow, gold]
chefmate_8_frypan:
  names: [frying pan, pan, frypan, fry pan, skillet]
  colours: [black, gray]
  shape: [round, shallow, large]
  material: [metal]
  words: [dark, cooking, nonstick, chefmate]
  parts:
  - names: [frying pan handle, pan handle, handle]
    shape: [long]
    within: [[0.112, -1, -1], [1, 1, 1]]
  - names: [frying pan body, pan body]
    shape: [round]
    within: [[-1, -1, -1], [0.112, 1, 1]]
flat_stove: &flat_stove
  names: [stove, flat stove, stove top, stovetop, cooktop, cooker, hob, hotplate]
  aliases: [hot plate]
  colours: [gray, white, silver]
  shape: [flat, square]
  material: [metal]
  words: [electric, kitchen]
  parts:
  - &burner
    names: [stove burner, burner, heating element, coil, cooking surface]
    aliases: [burner plate, stove plate]
    colours: [gray, black]
    shape: [round, flat]
    words: [dark, spiral]
    geoms: '*_burner_plate/*'
  - &stove_knob
    names: [stove knob, knob, dial, stove switch, stove button, stove control]
    colours: [black]
    shape: [round, small]
    material: [plastic]
    words: [dark, rotary, burner]
    geoms: '*_button/*'
yellow_stove:
  <<: *flat_stove
  colours: [yellow, beige, gold, white]
  material: [metal, wooden]
  parts:
  - {<<: *burner, colours: [yellow, beige, gold], words: [spiral]}
  - *stove_knob
microwave:
  names: [microwave, microwave oven, oven]
  colours: [black, gray]
  shape: [large, rectangular]
  material: [metal]
  words: [dark, kitchen]
  parts:
  - names: [microwave door, door]
    geoms: '*_microdoorroot/*'
  - names: [microwave door handle, microwave handle, door handle, handle]
    shape: [vertical]
    words: [bar]
    geoms: '*_microdoorroot/*_g1[123]'

# Furniture and containers

wooden_cabinet: &wooden_cabinet
  names: [cabinet, wooden cabinet, drawer chest, drawer unit, dresser, cupboard, nightstand]
  colours: [black, brown, gray]
  shape: [large, rectangular]
  material: [wooden]
  words: [dark]
  parts:
  - &cabinet_top
    names: [cabinet top, cabinet top surface, top surface]
    shape: [flat]
    geoms: '*_base/*'
    within: [[-1, -1, 0.2205], [1, 1, 1]]
  - &top_drawer
    names: [top drawer, drawer, top layer, top drawer layer, first drawer]
    geoms: '*_cabinet_top/*'
  - &middle_drawer
    names: [middle drawer, drawer, middle layer, middle drawer layer, second drawer]
    geoms: '*_cabinet_middle/*'
  - &bottom_drawer
    names: [bottom drawer, drawer, bottom layer, bottom drawer layer, third drawer]
    geoms: '*_cabinet_bottom/*'
  - &top_handle
    names: [top drawer handle, top handle, drawer handle, cabinet handle, handle, drawer pull]
    colours: [gray, silver]
    shape: [horizontal, cylindrical]
    material: [metal]
    words: [first, layer, bar]
    geoms: '*_cabinet_top/*_g17'
  - &middle_handle
    <<: *top_handle
    names: [middle drawer handle, middle handle, drawer handle, cabinet handle, handle, drawer pull]
    words: [second, layer, bar]
    geoms: '*_cabinet_middle/*_g28'
  - &bottom_handle
    <<: *top_handle
    names: [bottom drawer handle, bottom handle, drawer handle, cabinet handle, handle, drawer pull]
    words: [third, layer, bar]
    geoms: '*_cabinet_bottom/*_g39'
white_cabinet:
  <<: *wooden_cabinet
  names: [cabinet, white cabinet, drawer chest, drawer unit, dresser, cupboard, nightstand]
  colours: [white, gray]
  words: [light]
yellow_cabinet:
  <<: *wooden_cabinet
  colours: [yellow, beige, tan, brown]
  words: [light]
  parts:
  - *cabinet_top
  - *top_drawer
  - *middle_drawer
  - *bottom_drawer
  - {<<: *top_handle, colours: [yellow, gold, beige]}
  - {<<: *middle_handle, colours: [yellow, gold, beige]}
  - {<<: *bottom_handle, colours: [yellow, gold, beige]}
wooden_two_layer_shelf:
  names: [shelf, cabinet shelf, wooden shelf, shelf unit, bookshelf, bookcase, cabinet]
  colours: [black, brown, gray]
  shape: [large, rectangular]
  material: [wooden]
  words: [dark, layer]
  parts:
  - names: [shelf top, cabinet top, shelf top surface, top surface]
    shape: [flat]
    within: [[-1, -1, 0.208], [1, 1, 1]]
  # The only board inside. Below it is the bare table.
  - names: [inner shelf, middle shelf, bottom shelf, shelf board, middle layer, middle level]
    shape: [flat]
    within: [[-0.146, -1, 0.066], [0.155, 0.106, 0.073]]
wine_rack: &wine_rack
  names: [wine rack, rack, bottle rack, wine holder, wine stand]
  colours: [brown, tan, beige]
  shape: [large]
  material: [wooden]
  words: [light, slanted, tilted, slatted, striped]
  parts:
  - names: [top rack shelf, rack top, top level, top tier]
    geoms: '*_g[03]'
    within: [[-1, -1, 0.19], [1, 1, 1]]
  - names: [bottom rack shelf, bottom level, bottom tier]
    geoms: '*_g[03]'
    within: [[-1, -1, -1], [1, 1, 0.19]]
brown_rack:
  <<: *wine_rack
  colours: [brown, red]
  words: [dark, slanted, tilted, slatted]
desk_caddy:
  names: [caddy, desk caddy, organizer, desk organizer, pen holder, holder, container, storage box]
  colours: [brown, black, red]
  shape: [large, rectangular]
  material: [wooden, leather]
  words: [dark]
  # The sides are as seen from the low wall, which is its front.
  parts:
  - names: [left compartment, compartment, left slot, left section]
    within: [[-0.067, 0.0705, 0.005], [0.067, 0.208, 1]]
  - names: [right compartment, compartment, right slot, right section]
    within: [[-0.067, -0.209, 0.005], [0.067, -0.068, 1]]
  - names: [back compartment, compartment, back slot, back section]
    words: [middle]
    within: [[-0.0015, -0.068, 0.005], [0.067, 0.0705, 1]]
  - names: [front compartment, compartment, front slot, front section]
    words: [middle]
    within: [[-0.067, -0.068, 0.005], [-0.0015, 0.0705, 1]]
basket: &basket
  names: [basket, wicker basket, bin, hamper, container]
  colours: [white, beige, gray, tan, brown]
  shape: [square, rectangular, large, deep]
  material: [wicker, straw, rattan]
  words: [woven, lined, storage, laundry, light, empty]
red_basket:
  <<: *basket
  colours: [red, pink]
  words: [woven, lined, storage, laundry, empty]
wooden_tray:
  names: [tray, wooden tray, crate, wooden box, container]
  colours: [brown, tan]
  shape: [rectangular, large, shallow]
  material: [wooden]
  words: [slatted, serving, empty]
black_book: &black_book
  names: [book, black book, notebook, binder]
  colours: [black]
  shape: [rectangular, thin]
  material: [paper]
  words: [dark, hardcover, upright, standing, middle]
yellow_book:
  <<: *black_book
  names: [book, notebook, binder]
  colours: [gray, beige, tan, white]
  words: [light, hardcover, upright, standing, middle]

# Robosuite

red_cube: &red_cube
  names: [red cube, cube, red block, block, box]
  colours: [red]
  shape: [small, square]
  material: [wooden]
green_cube:
  <<: *red_cube
  names: [green cube, cube, green block, block, box]
  colours: [green]
square_nut:
  names: [square nut, nut, square ring, square washer, square frame]
  colours: [brown, gold, tan, orange, yellow]
  shape: [square, flat, hollow]
  material: [metal, brass, wooden]
  parts:
  - names: [nut handle, handle, tab]
    shape: [rectangular, small]
    words: [extruded, protruding]
    within: [[0.0445, -1, -1], [1, 1, 1]]
  - names: [nut body, nut center]
    shape: [hollow]
    within: [[-1, -1, -1], [0.0445, 1, 1]]
square_peg:
  names: [square peg, peg, post, pole, pillar, rod, square block]
  colours: [brown, gold, tan, orange, yellow]
  shape: [square, rectangular, tall, vertical, upright]
  material: [metal, brass, wooden]
round_peg:
  names: [round peg, peg, post, pole, pillar, rod, cylinder]
  colours: [gray, silver]
  shape: [round, cylindrical, tall, vertical, upright]
  material: [metal]
spill:
  names: [spill, stain, dirt, mess, smear, streak, mark, trail, puddle, liquid]
  colours: [brown]
  words: [dark, coffee, spilled, dirty]
pot_with_handles:
  names: [pot, red pot, cooking pot, container, red box]
  colours: [red]
  shape: [square, large, deep]
  material: [wooden]
  parts:
  - &pot_handle
    names: [green handle, pot handle, handle]
    colours: [green]
    shape: [square, rectangular]
    geoms: '*/pot_handle0_*'
  - <<: *pot_handle
    names: [blue handle, pot handle, handle]
    colours: [blue]
    geoms: '*/pot_handle1_*'
  - names: [pot body]
    geoms: '*/pot_b*'
hammer:
  names: [hammer, claw hammer, mallet, tool]
  colours: [brown, tan, beige, gray, silver]
  shape: [long]
  material: [wooden, metal]
  parts:
  - names: [hammer handle, handle, wooden handle, shaft, grip]
    colours: [brown, tan, beige, orange]
    shape: [long, rectangular]
    material: [wooden]
    geoms: '*/hammer_handle*'
  - names: [hammer head, head, hammerhead]
    colours: [gray, silver]
    material: [metal]
    geoms: '*/hammer_????_vis'  # The head, neck, face and claw.
