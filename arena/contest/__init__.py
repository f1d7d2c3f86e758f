"""The live contest: uploads, their checks, the ladder, and the pages that show them."""
