"""The pool of local worker processes. Other packages reach it through `searncli.runtime.workers`.

loky starts each worker as a fresh interpreter, so no threaded process is forked and the user's script is
not run again. Jobs then travel over one pipe per worker, and not through loky's executor. That executor
shares one pipe for results and waits on it for ever if a worker dies halfway through sending one. It also
copies arrays into its pickles, and its semaphores are reported as leaked when a signal ends the command.

- `executor` queues jobs and hands them to workers.
- `process` starts a worker, calls it, and keeps it for the next pool.
- `service` is what runs inside a worker.
- `pickling` and `pipes` turn jobs and results into bytes, and move the bytes.
"""
