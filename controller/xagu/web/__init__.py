"""`xagu web`: the whole afternoon on one page."""
