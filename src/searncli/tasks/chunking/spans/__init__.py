"""`space: span`, in which a span gets its type only once its last word is known, and spans may nest."""
