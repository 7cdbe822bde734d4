// Files and pictures in the reading pane.
import { call, fetchFile, host } from "./api.js";
import { h, show } from "./dom.js";
import { loading } from "./parts.js";
import { joinPages, longText } from "./text.js";
import { counted, fileSize, notices } from "./words.js";

const FILE_READER = "apple_read_attachment";
const FILE_GETTER = "apple_files_get_file";
const PICTURE = /\.(jpe?g|png|gif|hei[cf]|tiff?|webp)$/i;
const PICTURES_SHOWN_AT_ONCE = 2;
const DOWNLOAD_MS = 60_000;

// `found` is the ref of the attachment that a search matched in, which is opened.
export function attachments(item, found, query) {
  const listed = Array.isArray(item.attachments) ? item.attachments : [];
  const files = found && !listed.some((file) => file.ref === found) ? [{ ref: found }, ...listed] : listed;
  const unlisted = (item.total_attachments ?? 0) - files.length;
  const shown = files.filter((file) => PICTURE.test(file.name) && file.downloaded !== false);
  const isOpen = (file) =>
    (found && file.ref === found) || shown.slice(0, PICTURES_SHOWN_AT_ONCE).includes(file);
  return [
    files.map((file) => attachment(file, isOpen(file), query)),
    unlisted > 0 && h("p", { class: "quiet" }, `And ${counted(unlisted, "other")}.`),
  ];
}

function attachment(file, open, query) {
  const about = [file.size > 0 && fileSize(file.size), file.downloaded === false && "not downloaded"].filter(Boolean);
  const label = [`📎 ${file.name ?? "Attachment"} `, h("span", { class: "quiet" }, about.join(" · "))];
  if (!file.ref || !host.tools.includes(FILE_READER)) return h("p", { class: "file" }, label);
  const content = h("div");
  const node = h("details", { class: "file", open }, h("summary", null, label), content);
  const load = async (page) => {
    const fetchPage = (cursor) => call(FILE_READER, { ref: file.ref, cursor, page });
    show(content, loading());
    const result = await joinPages(await fetchPage(), fetchPage, () => true);
    const name = file.name ?? result.name;
    const buttons = [file.downloaded !== false && download(file.ref, name), pageButtons(result, load)];
    const text = await longText(result, fetchPage, query);
    show(content, h("div", { class: "actions" }, buttons), notices(result), pictures(result, name), text);
  };
  node.addEventListener("toggle", () => load(), { once: true });
  return node;
}

// An item that is itself a file, with its `text` already drawn.
export function ownFile(item, text, query) {
  const content = h("div");
  const draw = (result, ...rest) => {
    const buttons = [item.downloaded !== false && download(item.ref, item.title, { isItem: true }), pageButtons(result, load)];
    show(content, h("div", { class: "actions" }, buttons), pictures(result, item.title), rest);
  };
  async function load(page) {
    if (!page) return draw(item, text);
    const fetchPage = (cursor) => call(FILE_GETTER, { ref: item.ref, page, cursor });
    const result = await fetchPage();
    draw(result, notices(result), await longText(result, fetchPage, query));
  }
  draw(item, text);
  return content;
}

export const pictures = (result, name) =>
  result.picture_urls?.map((src) => h("img", { class: "picture", src, alt: name ?? "Picture" }));

// A file of several pages can be leafed through as pictures. `load()` goes back to its text.
function pageButtons({ page, pages, next_page: next, format }, load) {
  const button = (label, wanted) => h("button", { class: "button", onclick: () => load(wanted) }, label);
  if (!page) return format === "pdf" && pages > 1 && button("Show the pages", 1);
  return [
    page > 1 && button("Previous", page - 1),
    next && button("Next", next),
    button("Text"),
    h("span", { class: "quiet" }, `Page ${page} of ${pages}`),
  ];
}

// The file is only ever saved, as plain bytes: shown in a tab, a stranger's HTML or SVG would run as this app.
export function download(ref, name = "file", { isItem = false } = {}) {
  const failure = h("div", { class: "failure" });
  async function onclick() {
    const result = await fetchFile(ref, isItem);
    show(failure, notices(result));
    if (result.error) return;
    const href = URL.createObjectURL(new Blob([result.blob], { type: "application/octet-stream" }));
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  }
  return [h("button", { class: "button", onclick }, "Download"), failure];
}
