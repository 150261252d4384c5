def send(page, **values):
    """Fills in the view's form, and sends it."""
    for name, value in values.items():
        page.fill(f"#{name}", value)
    page.click("#send")
