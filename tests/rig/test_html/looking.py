"""What a reader sees on the page."""


def shown_paths(page):
    return page.locator(".file:visible .path").all_inner_texts()


def is_uncovered(locator):
    return locator.evaluate(
        """(element) => {
            const box = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }"""
    )


def shown_subjects(page):
    return page.locator(".finding:visible").evaluate_all("(all) => all.map((each) => each.dataset.subject)")


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(f"{selector} >> visible=true").all_inner_texts()]


def height_of(locator):
    """How far down the screen the element starts."""
    return round(locator.bounding_box()["y"])
