module hookcell.plugin/my-plugin

go 1.21
