BUCKETS: int  # a feature is hashed to one of so many weights
