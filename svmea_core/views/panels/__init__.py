"""What each budget buys: the front, one panel, and testing in stages."""
