// What only the browser knows: which gesture caused a request, and what is typed but not sent.
if (!window.threadglass) {
  window.threadglass = true;

  // A double click is one click. The second would land on whatever the first had put there.
  for (const kind of ["mousedown", "mouseup", "click"]) {
    addEventListener(kind, (event) => {
      const isControl = event.target.closest?.('button, [role="menuitem"], [data-testid="stDialog"]');
      const repeats = event.target.closest?.(
        'input, textarea, [data-testid="stNumberInput"], [data-testid="stPagination"], [class*="st-key-arrow-"]',
      );
      if (event.detail > 1 && isControl && !repeats) event.stopImmediatePropagation();
    }, true);
  }

  // Before each request, send the number of its gesture. That is how exactly_once.py knows a repeat.
  let gesture = 0;
  for (const kind of ["pointerdown", "keydown", "click", "change"]) {
    addEventListener(kind, () => gesture++, true);
  }
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (request) {
    send.call(this, String(gesture));
    send.call(this, request);
  };

  // One gesture makes one step in the history. A timer's request that crosses it can set the
  // address a second time, and Back would then seem to do nothing.
  const pushState = history.pushState;
  let hasPushed = false;
  for (const kind of ["keydown", "click", "popstate"]) {
    addEventListener(kind, () => (hasPushed = false), true);
  }
  history.pushState = (...entry) => {
    (hasPushed ? history.replaceState : pushState).apply(history, entry);
    hasPushed = true;
  };

  // Copies a reply's Markdown. navigator.clipboard is missing over plain HTTP, as a class has it.
  addEventListener("click", ({ target }) => {
    const text = target.dataset?.copy;
    if (!text) return;
    const fill = (event) => {
      event.clipboardData.setData("text/plain", decodeURIComponent(text));
      event.preventDefault();
    };
    addEventListener("copy", fill, true);
    target.textContent = document.execCommand("copy") ? "Copied" : "Cannot copy";
    removeEventListener("copy", fill, true);
    setTimeout(() => (target.textContent = "Copy"), 1500);
  });

  // The timeline starts open. In a window that is too narrow for it, close it once.
  const closeTimeline = setInterval(() => {
    const toggle = document.querySelector(".st-key-timeline-open input");
    if (!toggle) return;
    clearInterval(closeTimeline);
    if (innerWidth < 1100 && toggle.checked) toggle.click();
  }, 100);

  // Streamlit follows a growing chat only on a page that has a message box.
  let scrolledTo;
  setInterval(() => {
    const mark = document.querySelector("[data-scroll-once]")?.dataset.scrollOnce;
    const page = document.querySelector('[data-testid="stMain"]');
    if (mark && mark !== scrolledTo) setTimeout(() => page?.scrollTo(0, page.scrollHeight), 200);
    scrolledTo = mark;
  }, 200);

  // A draft is kept in this tab, under its box's key: draft-USER-THREAD.
  const restored = new WeakSet();
  const namesNoThread = () => location.pathname === "/" && !/[?&]thread=/.test(location.search);
  // Without a thread in the address, each reload opens a new thread. It takes over the draft.
  let takesOver = namesNoThread();
  const keepDraft = (event) => {
    const box = document.querySelector('[class*="st-key-draft-"] textarea');
    if (!box) return;
    const [key, user] = box.closest('[class*="st-key-draft-"]').className.match(/(draft-\w+)-\w+/);
    if (!restored.has(box)) {
      restored.add(box);
      const from = (takesOver && sessionStorage.getItem(user)) || key;
      const text = sessionStorage.getItem(from);
      takesOver = false;
      sessionStorage.removeItem(from);
      sessionStorage.removeItem(user);
      if (text && !box.value) {
        // React sees only a change that goes past its own setter.
        Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(box, text);
        box.dispatchEvent(new Event("input", { bubbles: true }));
      }
    }
    if (event?.type === "pagehide" && namesNoThread()) sessionStorage.setItem(user, key);
    if (box.value) sessionStorage.setItem(key, box.value);
    else sessionStorage.removeItem(key);
  };
  setInterval(keepDraft, 200);
  for (const kind of ["input", "pointerdown", "keyup", "pagehide"]) addEventListener(kind, keepDraft, true);
}
