// The demo's phone. It draws the local Bot API's chat as a Telegram client would.
const STEPS = [
  {words: "Approve a gate. The shop's project has stopped to ask you: tap a green button on its card.", done: /^(Approved|Rejected) at/},
  {words: "Talk to an agent. Give it a job, and tap Allow when it asks.", say: "add a discount", done: /now takes 10% off/},
  {words: "Answer its question, the moment that it asks.", say: "pick a database", done: /The shop will use/},
];
const LAST_STEP = "That is the heart of it. Try Diff and Undo above, or one of these.";
const HINTS = ["clean up", "make a plan", "/screen", "/projects", "/status"];
const GIVE_UP_MS = 5000, ANSWER_MS = 4000, TOAST_MS = 2500;

const $ = id => document.getElementById(id);
const pause = ms => new Promise(resolve => setTimeout(resolve, ms));
const drawn = new Map();
let replyTo = null, atEnd = true, topic = "", pane = "", agent = "", latest = null, toastTimer, tappedAt = 0, lastTop = 0;

async function call(name, given) {
  const response = await fetch(name, {method: "POST", body: new URLSearchParams(given)});
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

// Text only ever enters the page as text nodes.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Entities nest: one that starts inside another ends inside it too.
function styled(text, entities, from = 0, to = text.length) {
  const nodes = [];
  for (let rest = entities.toSorted((a, b) => a.offset - b.offset || b.length - a.length); rest.length; ) {
    const {type, offset, length, unix_time, date_time_format} = rest.shift(), end = Math.min(offset + length, to);
    const inside = rest.filter(it => it.offset < end);
    rest = rest.slice(inside.length);
    const day = date_time_format?.includes("d") ? {dateStyle: "short"} : {};
    const content = unix_time ? [new Date(unix_time * 1000).toLocaleString([], {...day, timeStyle: "short", hour12: false})]
                              : styled(text, inside, offset, end);
    const span = make("span", {className: type}, ...content);
    if (type === "expandable_blockquote") span.onclick = () => span.classList.toggle("open");
    if (type === "bot_command") span.onclick = () => say(span.textContent);
    nodes.push(text.slice(from, offset), span);
    from = end;
  }
  return [...nodes, text.slice(from, to)];
}

// Only when they differ, or a button would vanish under the finger.
function fill(element, entries, draw) {
  const state = JSON.stringify(entries);
  if (element.dataset.state !== state) element.replaceChildren(...entries.map(draw));
  element.dataset.state = state;
}

function tabs(element, names, chosen, choose) {
  fill(element, names.map(([id, name]) => [id, name, id === chosen]), ([id, name, isChosen]) =>
    make("button", {ariaPressed: isChosen, onclick: () => choose(id)}, name));
}

function toast(words) {
  Object.assign($("toast"), {hidden: false, textContent: words});
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").hidden = true, TOAST_MS);
}

function enlarge(source) {
  $("viewer").querySelector("img").src = source;
  $("viewer").showModal();
}

function strip(element, title, bubble) {
  element.hidden = !bubble;
  if (bubble) element.replaceChildren(make("b", {}, title), bubble.text || bubble.file_name || "Photo");
  return element;
}

const goTo = id => drawn.get(id)?.element.scrollIntoView({block: "start"});

function reply(bubble) {
  strip($("replying"), "Replying (tap to cancel)", replyTo = bubble);
  if (bubble) $("text").focus();
}

async function write(text, answered) {
  $("menu").hidden = atEnd = true;
  document.body.classList.add("begun");
  try {
    return await call("write", {text, id: answered?.id ?? "", thread: topic});
  } catch {
    toast("That was not sent. Try again.");
  }
}

// A hint or a command is never the answer that a card waits for. The name sees to that.
function say(text) {
  reply(null);
  write(text.startsWith("/") ? text : agent ? `@${agent} ${text}` : "/new");
}

function setDraft(text) {
  sessionStorage.draft = $("text").value = text;
}

async function send() {
  const text = $("text").value.trim(), answered = replyTo;
  if (!text) return;
  setDraft("");
  reply(null);
  if (await write(text, answered)) return;
  setDraft(`${text}${$("text").value}`);
  reply(answered);
}

async function tap(element, bubble, button) {
  element.disabled = true;
  tappedAt = Date.now();
  document.body.classList.add("begun");
  const answer = await call("tap", {id: bubble.id, data: button.callback_data}).catch(() => ({toast: "No answer. Try again."}));
  element.disabled = false;
  if (answer.toast) toast(answer.toast);
  if (!answer.alert) return;
  $("shown").textContent = answer.alert;
  $("alert").showModal();
}

function article(bubble, edited) {
  const isDraft = bubble.id < 0;
  const file = `file?id=${bubble.id}&version=${bubble.file}`;
  const attached = {
    photo: () => [make("img", {src: file, alt: "Photo", onload: keepEnd, onclick: () => enlarge(file)})],
    document: () => [make("a", {href: file, download: bubble.file_name}, bubble.file_name), "\n"],
  }[bubble.kind]?.() ?? [];
  const quote = strip(make("button", {className: "strip", onclick: () => goTo(bubble.reply_to)}),
                      "Reply to", drawn.get(bubble.reply_to)?.bubble);
  const footer = make("small", {},
    bubble.reaction ? make("span", {className: "reaction"}, bubble.reaction) : "",
    bubble.from_bot && !isDraft ? make("button", {onclick: () => reply(bubble)}, "Reply") : "",
    isDraft ? "writing…" : (edited ? "edited " : "") + new Date(bubble.at * 1000).toTimeString().slice(0, 5));
  return make("article", {id: `message-${bubble.id}`, className: isDraft ? "draft" : bubble.from_bot ? "" : "mine"},
    make("div", {className: "bubble"}, quote, ...attached, ...styled(bubble.text, bubble.entities), footer),
    ...bubble.buttons.map(row => make("div", {className: "row"}, ...row.map(button =>
      make("button", {className: button.style ?? "", onclick: event => tap(event.target, bubble, button)}, button.text)))));
}

// Someone who has scrolled up to read stays where they are.
// A newcomer is shown the first card from its question on.
function keepEnd() {
  if (!atEnd) return;
  const chat = $("chat"), card = document.body.classList.contains("begun") ? null : chat.querySelector("article:has(.success)");
  chat.scrollTop = chat.scrollHeight;
  if (card) chat.scrollTop = lastTop = Math.min(chat.scrollTop, card.offsetTop - chat.offsetTop - 8);
}

function drawBubbles(bubbles) {
  const ids = new Set(bubbles.map(it => it.id));
  for (const [id, {element}] of drawn) if (!ids.has(id)) { element.remove(); drawn.delete(id); }
  for (const bubble of bubbles) {
    const old = drawn.get(bubble.id);
    if (JSON.stringify(old?.bubble) === JSON.stringify(bubble)) continue;
    const edited = old && (old.edited || old.bubble.text !== bubble.text || old.bubble.file !== bubble.file);
    const element = article(bubble, edited);
    drawn.set(bubble.id, {bubble, edited, element});
    old ? old.element.replaceWith(element) : $("chat").append(element);
    if (!old && Date.now() - tappedAt < ANSWER_MS) atEnd = true;  // it answers their tap
    if (!old && bubble.wants_reply && !bubbles.some(it => it.id > bubble.id && !it.from_bot)) reply(bubble);
  }
  for (const {bubble, element} of drawn.values()) element.hidden = Boolean(topic) && String(bubble.thread) !== topic;
}

function drawGuide(bubbles) {
  const at = STEPS.findIndex(step => !bubbles.some(it => it.from_bot && step.done.test(it.text)));
  fill($("guide"), [at], () => make("span", {}, make("b", {}, at < 0 ? "✓ " : `${at + 1} of 3 · `), STEPS[at]?.words ?? LAST_STEP));
  const jobs = STEPS.flatMap(step => step.say ?? []);
  const hints = at < 0 ? HINTS : at ? [STEPS[at].say, "/screen"] : [...jobs, "/screen"];
  const isDue = text => text === STEPS[at]?.say && !bubbles.some(it => !it.from_bot && it.text.endsWith(text));
  fill($("hints"), hints.map(text => [text, isDue(text)]), ([text, isNext]) =>
    make("button", {className: isNext ? "success" : "", onclick: () => say(text)}, text));
}

function drawChat() {
  const {bubbles, commands, topics} = latest;
  drawBubbles(bubbles);
  drawGuide(bubbles);
  const pinned = bubbles.findLast(it => it.pinned);
  strip($("pinned"), "Pinned message", pinned).onclick = () => goTo(pinned.id);
  fill($("menu"), commands, ({command, description}) =>
    make("button", {onclick: () => say(`/${command}`)}, `/${command}`, make("small", {}, description)));
  $("topics").hidden = !Object.keys(topics).length;
  tabs($("topics"), [["", "All"], ...Object.entries(topics)], topic, id => { topic = id; atEnd = true; drawChat(); });
  keepEnd();
}

async function followChat() {
  latest = await call("chat", {seen: latest?.version ?? -1});
  drawChat();
}

async function followTerminal() {
  const {names, shown, rows} = await call("terminal", {pane}), terminal = $("terminal"), before = terminal.dataset.state;
  agent = names[shown];
  tabs($("panes"), Object.entries(names), shown, id => pane = id);
  fill(terminal, rows, row => make("span", {}, ...row.map(({text, ...style}) => {
    const run = make("span", {}, text);
    Object.assign(run.style, style);
    return run;
  }), "\n"));
  if (terminal.dataset.state !== before) terminal.scrollTop = terminal.scrollHeight;
  await pause(300);
}

// It never gives up: a laptop that has slept comes back.
async function keep(following, tell) {
  for (let failingSince = 0; ; ) {
    try {
      await following();
      failingSince = 0;
      tell("demo · all on this machine");
    } catch {
      failingSince ||= Date.now();
      tell(Date.now() - failingSince > GIVE_UP_MS ? "The demo has ended." : "Connecting…");
      await pause(500);
    }
  }
}

$("chat").onscroll = ({target}) => {
  const gap = target.scrollHeight - target.scrollTop - target.clientHeight;
  atEnd = gap < 40 || (atEnd && target.scrollTop >= lastTop);
  lastTop = target.scrollTop;
};
new ResizeObserver(keepEnd).observe($("chat"));
$("flip").onclick = () => {
  document.body.classList.toggle("desk");
  $("terminal").scrollTop = $("terminal").scrollHeight;
};
$("commands").onclick = () => $("menu").hidden = !$("menu").hidden;
$("replying").onclick = () => reply(null);
$("viewer").querySelector("img").onclick = () => $("viewer").close();
$("compose").onsubmit = event => {
  event.preventDefault();
  send();
};
$("text").value = sessionStorage.draft ?? "";
$("text").oninput = () => sessionStorage.draft = $("text").value;
$("text").onkeydown = event => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("compose").requestSubmit();
};
for (const button of $("shell").querySelectorAll("button")) {
  button.onclick = async () => {
    const output = $("shell").querySelector("output");
    output.value = "…";
    output.value = await call("desk", {run: button.value}).catch(() => "No answer.");
  };
}

keep(followChat, () => {});
keep(followTerminal, words => $("state").textContent = words);
