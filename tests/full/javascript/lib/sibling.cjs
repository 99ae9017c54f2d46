module.exports = {
  isMain: require.main === module,
  file: __filename,
  mode: 0o755,
  isSloppy: (function () {
    return this !== undefined;
  })(),
};
