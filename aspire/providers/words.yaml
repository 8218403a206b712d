# The everyday words of queries, beyond those that describe one asset. Any other word must fit the asset.

# Each word on the left is read as the one on the right.
synonyms: {grey: gray, grayish: gray, greyish: gray, golden: gold, silvery: silver, reddish: red, maroon: red,
  bluish: blue, navy: blue, greenish: green, yellowish: yellow, brownish: brown, whitish: white, violet: purple,
  wood: wooden, metallic: metal, steel: metal, stainless: metal, iron: metal, aluminum: metal, aluminium: metal,
  cylinder: cylindrical, rectangle: rectangular, cuboid: rectangular, circular: round, glossy: shiny,
  upper: top, topmost: top, uppermost: top, highest: top, lower: bottom, lowest: bottom, bottommost: bottom,
  center: middle, centre: middle, central: middle, rear: back, leftmost: left, rightmost: right,
  tiny: small, little: small, smaller: small, big: large, bigger: large, larger: large,
  barbecue: bbq, barbeque: bbq, catsup: ketchup, organiser: organizer,
  shelves: shelf, boxes: box, dishes: dish, tomatoes: tomato}

# Left out.
fillers: [a, an, the, and, or, one, two, both, all, each, single, whole, entire, colored, coloured, color, colour,
  shaped, labeled, labelled, capped, s]

# These stand for any object.
generic: [object, item, thing]

# One of the colours in a query must fit.
colours: [black, white, gray, silver, gold, red, orange, yellow, green, blue, purple, pink, brown, beige, tan, cyan,
  teal]

# These lower the score where they do not fit, since people disagree about them. `top`, `middle` and `bottom` are not
# among them, so that a query for one drawer finds no other.
descriptions: [small, large, medium, tall, short, long, thin, thick, wide, narrow, flat, deep, shallow, round, square,
  rectangular, cylindrical, curved, metal, wooden, plastic, glass, ceramic, porcelain, paper, cardboard, dark, light,
  bright, pale, shiny, matte, plain, patterned, striped, textured, empty, open, closed, upright, standing, lying,
  vertical, horizontal, left, right, front, back, near, far, kitchen, food, grocery, toy]

# What follows one of these says where the object is or what it has, which a segmenter does not judge.
relations: [on, in, inside, at, to, near, nearest, closest, next, beside, between, behind, under, above, below, by,
  from, with, that, not]
