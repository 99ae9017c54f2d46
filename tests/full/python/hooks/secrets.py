GREETING = "from a sibling"
