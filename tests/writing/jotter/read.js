function main(app) {
  const texts = app.jots.text();
  const folders = app.jots.folderName();
  return Object.fromEntries(app.jots.id().map((id, at) => [id, { text: texts[at], folder: folders[at] }]));
}
