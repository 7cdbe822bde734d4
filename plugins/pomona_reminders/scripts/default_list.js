function main(app) {
  return uuidOf(app.defaultList.id());
}
