WORD = "from a package"
