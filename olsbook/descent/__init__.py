"""Gradient descent: the textbook loops, the theory of the step size, and the fast version."""
