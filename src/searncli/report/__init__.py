"""The pages of `eval --report`, `view` and other commands. Each needs no script and no other file.

A module computes the layout of one part as records of numbers and plain text, and the Jinja2 template of the
same name turns those records into markup. `document.render_page` writes the page of `eval`.
"""
