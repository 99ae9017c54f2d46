PLACE = "from sys.path"
