"""Choosing a picture's layout."""

from kyc.reports.pictures.layers import ACROSS, DOWN, draw_layers
from kyc.reports.pictures.picture import Picture
from kyc.reports.pictures.ring import draw_ring, round_the_ring
from kyc.reports.pictures.shapes import Drawing
from kyc.reports.pictures.web import draw_web

# In pixels. A drawing of this size is printed on A4 or Letter at no less than four fifths of it.
PAGE_WIDTH = 840
PAGE_HEIGHT = 1080


def draw(picture: Picture) -> Drawing | None:
    """None if there is nothing to draw."""
    if not picture.arrows:
        return None
    if picture.way == "none":
        return draw_web(picture)
    if picture.way == "flows" and (ring := round_the_ring(picture)):
        return draw_ring(picture, ring)
    down = draw_layers(picture, DOWN)
    if picture.way == "down" and overflow(down) <= 1:
        return down
    return min(down, draw_layers(picture, ACROSS), key=overflow)


def overflow(drawing: Drawing) -> float:
    """Above 1, it is too large for a page."""
    size = drawing.frame.size
    return max(size.real / PAGE_WIDTH, size.imag / PAGE_HEIGHT)
