# How each asset looks, for `sim-masks`. This describes assets, never tasks.
#   names: phrases for the whole object, the usual one first; the last word of each is a noun
#   words: colours, shape and material
#   parts: phrases for a part, by the name of its body

akita_black_bowl: {names: [black bowl, akita black bowl, bowl], words: [gray, grey, dark, patterned, round]}
alphabet_soup: {names: [alphabet soup, alphabet soup can, soup, can, tin], words: [blue, yellow, cylindrical, metal]}
basket: {names: [basket], words: [wicker, woven, white, square]}
bbq_sauce: {names: [bbq sauce, barbecue sauce, bbq sauce bottle, bottle], words: [brown, red]}
black_book: {names: [book, black book], words: [rectangular]}
butter: {names: [butter, butter box, box, package], words: [red, orange, small, rectangular]}
chefmate_8_frypan: {names: [frying pan, pan, frypan, skillet], words: [black, round, metal]}
chocolate_pudding: {names: [chocolate pudding, pudding, pudding box, box, package], words: [brown, small, rectangular]}
cookies: {names: [cookie box, cookies box, cookies, box, package], words: [red, yellow, rectangular]}
cream_cheese: {names: [cream cheese, cream cheese box, box, package], words: [blue, small, rectangular]}
desk_caddy: {names: [caddy, desk caddy, organizer], words: [brown, wooden]}
flat_stove:
  names: [stove, flat stove]
  words: [white, gray, grey]
  parts:
    burner_plate: [stove burner, burner]
    button: [stove knob, knob]
glazed_rim_porcelain_ramekin: {names: [ramekin], words: [white, gray, grey, porcelain, small, round]}
ketchup: {names: [ketchup, ketchup bottle, bottle], words: [red, orange]}
microwave:
  names: [microwave, microwave oven]
  words: [black, gray, grey]
  parts:
    microdoorroot: [microwave door, door]
milk: {names: [milk, milk carton, carton], words: [red, white]}
moka_pot: {names: [moka pot, coffee pot, pot], words: [silver, gray, grey, metal]}
orange_juice: {names: [orange juice, orange juice carton, juice, carton], words: [yellow]}
plate: {names: [plate, dish], words: [white, red, round]}
porcelain_mug: {names: [white mug, mug, cup], words: [porcelain, gray, grey]}
red_coffee_mug: {names: [red mug, coffee mug, mug, cup], words: [patterned]}
salad_dressing: {names: [salad dressing, salad dressing bottle, dressing, bottle], words: [green]}
table: {names: [table, tabletop], words: [wooden]}
tomato_sauce: {names: [tomato sauce, tomato sauce can, can, tin], words: [red, green, cylindrical, metal]}
white_cabinet:
  names: [cabinet, white cabinet]
  parts: &drawers
    cabinet_top: [top drawer, upper drawer, drawer]
    cabinet_middle: [middle drawer, drawer]
    cabinet_bottom: [bottom drawer, lower drawer, drawer]
white_yellow_mug: {names: [yellow and white mug, yellow mug, mug, cup]}
wine_bottle: {names: [wine bottle, bottle], words: [dark, green, black, glass]}
wine_rack: {names: [wine rack, rack], words: [wooden, brown]}
wooden_cabinet:
  names: [cabinet, wooden cabinet]
  words: [dark, brown, black]
  parts: *drawers
