exports.isLoadedBy = "a computed name";
