"""The ChArUco board that calibration looks at. It fills a sheet of A3."""

import io

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

SQUARES = 9, 6
SQUARE_M = 0.042
BORDER_SQUARES = 0.25


def charuco(square_m: float = SQUARE_M) -> cv2.aruco.CharucoBoard:
    """Returns the board, as printed with squares of some size."""
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoBoard(SQUARES, square_m, 0.72 * square_m, markers)


def board_image(square_px: int) -> NDArray[np.uint8]:
    """Returns the board with its white border, in grey levels."""
    border = round(BORDER_SQUARES * square_px)
    size = tuple(count * square_px + 2 * border for count in SQUARES)
    return np.asarray(charuco().generateImage(size, marginSize=border), np.uint8)


def board_pdf() -> bytes:
    """Returns a page on which the squares have their true size."""
    Image.fromarray(board_image(420)).convert("1").save(page := io.BytesIO(), "PDF", resolution=420 / SQUARE_M * 0.0254)
    return page.getvalue()
