return next_work()
