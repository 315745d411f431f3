"""The networks of McDowell and Goodman 2019, behind l0, l1, s0 and s1."""
