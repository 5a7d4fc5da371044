"""Models of one partly observed trajectory, behind one interface."""
