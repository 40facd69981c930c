"""From a path to text, and back: the steps that come before any format.

`files` opens and unpacks a path, `inputs` turns its bytes into text, and `lines` cuts that text into lines.
`foreign` refuses what is not data, and `size_limits` bounds what a reader may hold.
"""
