"""What a wiki lacks or has twice: links, pages that it keeps naming, and twins of a new page."""
