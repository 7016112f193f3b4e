"""The Python that runs a page's cells. The site ships it alone, so its imports are relative."""
