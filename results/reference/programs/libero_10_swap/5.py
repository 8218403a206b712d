import numpy as np
from skills import carry_lengthwise, grasp_from_above_narrow_tall_solid, lean_in_slot, measure_shape


def back_slot(caddy):
    """The back compartment, from the depth of the walls' rims: a compartment's own mask spills onto its neighbours."""
    camera = get_observation(["agentview"]).cameras["agentview"]
    scene = mask_to_point_cloud(camera.depth_m < 2.5, "agentview").points
    low, high = np.percentile(caddy["points"], [1, 99], axis=0)
    points = scene[((scene > low - 0.015) & (scene < high + 0.008)).all(axis=1)]
    top = high[2]

    # The back wall is the longest straight line among the highest points.
    rim = points[points[:, 2] > top - 0.004, :2]
    angles = np.radians(np.arange(-30, 30.1, 0.25))
    depths = [np.sort(rim @ [np.cos(angle), np.sin(angle)]) for angle in angles]
    angle = angles[np.argmax([(np.searchsorted(d, d + 0.005) - np.arange(len(d))).max() for d in depths])]
    axes = np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
    forward, along, height = axes @ points.T

    # Across the caddy's middle, the divider is the highest thing in front of the back wall.
    middle = np.mean(np.percentile(along[height > top - 0.004], [0.5, 99.5]))
    strip = np.abs(along - middle) < 0.035
    back = np.median(forward[strip & (height > top - 0.004)])
    ahead = strip & (forward > back + 0.025)
    level = np.percentile(height[ahead], 99)
    divider = np.median(forward[ahead & (height > level - 0.003)])
    span = np.linspace(middle - 0.06, middle + 0.06, 25)
    rims = [[x, y, z] for x, z in ((back, top), (divider - tune(0.002, -0.003, 0.006), level)) for y in span]
    slot = measure_shape(np.array(rims) @ axes)
    return slot | {"centre": slot["points"][:, :2].mean(axis=0), "floor": low[2]}


def seen(phrase):
    """From the fixed camera alone, since the wrist's masks are less reliable."""
    return measure_shape(localize_object(phrase).point_cloud.points)


book, slot = seen("book"), back_slot(seen("caddy"))
result = str(np.round([*slot["points"][0], *slot["points"][-1], book["widths"].min(), book["bottom"]], 3).tolist())
held = grasp_from_above_narrow_tall_solid(book)
carry_lengthwise(held, slot)
lean_in_slot(held, slot)
