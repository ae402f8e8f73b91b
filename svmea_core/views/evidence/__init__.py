"""Can the other tests really be dropped, and for whom does the panel fail?"""
