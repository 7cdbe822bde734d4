// Every window's tabs, front window first. Some windows, such as Settings, have none, and any may close meanwhile.
function main(app) {
  return app.windows.id().map((id) => {
    const window = app.windows.byId(id);
    return optional(() => readAtOnce(window)) || optional(() => readOneByOne(window));
  });
}

// A tab has no id, so if one closes or moves between two reads, titles would go with the wrong URLs.
function readAtOnce(window) {
  const urls = window.tabs.url();
  const titles = window.tabs.name();
  if (JSON.stringify(window.tabs.url()) !== JSON.stringify(urls)) return null;
  return { current: currentIndex(window), tabs: urls.map((url, at) => ({ url: url, title: titles[at] })) };
}

// One tab that is loading or has failed makes a bulk read fail.
function readOneByOne(window) {
  const tabs = Array.from({ length: window.tabs.length }, (_, at) => ({
    url: optional(() => window.tabs[at].url()),
    title: optional(() => window.tabs[at].name()),
  }));
  return { current: currentIndex(window), tabs: tabs };
}

function currentIndex(window) {
  return optional(() => window.currentTab.index());
}
