// Generated from src/ by build.mjs. Do not edit.
window.__ModuleLoader__.load({ id: "dsh-takeback", factory(require) {
var module = { exports: {} };
"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name2 in all)
    __defProp(target, name2, { get: all[name2], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// src/index.ts
var index_exports = {};
__export(index_exports, {
  apply: () => apply,
  inject: () => inject,
  name: () => name
});
module.exports = __toCommonJS(index_exports);

// src/host/context.ts
var context;
function attach(given) {
  context = given;
}
function guarded(what, action) {
  try {
    return action();
  } catch (failure) {
    console.error(`dsh-takeback: ${what} failed`, failure);
    return void 0;
  }
}
function whileLoaded(start) {
  context.effect(start);
}
function addStyles(css) {
  whileLoaded(() => {
    const style = document.createElement("style");
    style.dataset.plugin = "dsh-takeback";
    style.textContent = css;
    document.head.append(style);
    return () => style.remove();
  });
}

// src/frame/strings.ts
var import_react = require("react");

// src/locales/notices.zh.json
var notices_zh_default = {};

// src/frame/strings.ts
var language = () => context.locale.getSnapshot().active.startsWith("zh") ? "zh" : "en";
var subscribe = (listener) => context.locale.subscribe(listener);
var useLocale = () => (0, import_react.useSyncExternalStore)(subscribe, language);
function fill(template, values) {
  return template.replace(/\{(\w+)\}/g, (field, name2) => values[name2]?.toLocaleString(language()) ?? field);
}
function strings(table) {
  return (key, values = {}) => {
    const phrase = table[key][language()];
    return fill(typeof phrase === "string" ? phrase : phrase[values.count === 1 ? 0 : 1], values);
  };
}
function noticeText({ message, template = message, values = {} }) {
  const chinese = notices_zh_default[template];
  return language() === "zh" && chinese ? fill(chinese, values) : message;
}
var common = strings({
  cancel: { en: "Cancel", zh: "取消" },
  close: { en: "Close", zh: "关闭" },
  dismiss: { en: "Dismiss", zh: "关闭提示" },
  retry: { en: "Try again", zh: "重试" },
  undo: { en: "Undo", zh: "撤销" },
  loading: { en: "Loading…", zh: "加载中…" },
  unreachable: { en: "DSH cannot be reached. Check that it is running.", zh: "无法连接 DSH，请确认它正在运行。" },
  signedOut: { en: "Your DSH login has expired. Open its login link again.", zh: "DSH 登录已过期，请重新打开登录链接。" },
  unexpectedAnswer: { en: "DSH gave an unexpected answer (HTTP {status}).", zh: "DSH 返回了意外的响应（HTTP {status}）。" }
});

// src/host/slots.tsx
var import_jsx_runtime = require("react/jsx-runtime");
var nothing = () => {
};
function freePriority(name2, cell, from) {
  const taken = context.slots.entries(name2).filter(({ options }) => options.key === cell.key && options.id === cell.id).map(({ options }) => options.priority ?? 0);
  let priority = from;
  while (taken.includes(priority)) priority--;
  return priority;
}
function slot(name2, options, Component2) {
  function Localized(props) {
    useLocale();
    return /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Component2, { ...props });
  }
  const register2 = () => context.slots.register({ name: name2, ...options, priority: freePriority(name2, options, 0) }, Localized);
  guarded(name2, () => context.slots.inject(name2, () => guarded(name2, register2) ?? nothing));
}

// src/frame/dialogs.tsx
var import_dsh_client_ui_primitives2 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react6 = require("react");

// src/host/versions.tsx
var primitives = __toESM(require("@deepseek-ai/dsh-client-ui-primitives"), 1);
var import_react2 = require("react");
var import_jsx_runtime2 = require("react/jsx-runtime");
var optional = primitives;
function Icon({ name: name2, size = 16 }) {
  const Drawn = ["Regular", "16", "14"].map((suffix) => optional[`Icon${name2}Outline${suffix}`]).find(Boolean);
  return /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("span", { className: "tb-icon", "aria-hidden": true, children: Drawn && /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Drawn, { size }) });
}
var iconStroke = "ICON_REGULAR_STROKE" in primitives ? 1 : 1.3;
var MenuItemButton = optional.MenuItemButton;
function socketUrl(path) {
  const { __DSH_TRANSPORT__: transport } = globalThis;
  const url = new URL(path, transport?.streamBaseUrl ?? document.baseURI);
  url.protocol = ["https:", "wss:"].includes(url.protocol) ? "wss:" : "ws:";
  return url;
}

// src/frame/store.ts
var import_react3 = require("react");
var Store = class {
  constructor(value) {
    this.value = value;
  }
  value;
  listeners = /* @__PURE__ */ new Set();
  getSnapshot = () => this.value;
  subscribe = (listener) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };
  set(value) {
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }
  update(change) {
    this.set(change(this.value));
  }
};
function useStore(store) {
  return (0, import_react3.useSyncExternalStore)(store.subscribe, store.getSnapshot);
}

// src/frame/toasts.tsx
var import_react5 = require("react");
var import_react_dom = require("react-dom");

// src/frame/api.ts
var ApiError = class extends Error {
  code;
  constructor(notice) {
    super(noticeText(notice));
    this.code = notice.code;
  }
};
async function post(op, request, signal) {
  const response = await fetch(`api/takeback/${op}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
    signal
  }).catch(() => {
    throw new ApiError({ code: "unreachable", message: common("unreachable") });
  });
  if (response.ok) return response;
  const refusal = (await response.json().catch(() => null))?.error;
  if (refusal?.message) throw new ApiError(refusal);
  const message = response.status === 401 ? common("signedOut") : common("unexpectedAnswer", { status: response.status });
  throw new ApiError({ code: "unreachable", message });
}
async function call(op, request = {}, signal) {
  return (await post(op, request, signal)).json();
}
var errorText = (failure) => failure instanceof Error ? failure.message : String(failure);

// src/frame/controls.tsx
var import_dsh_client_ui_primitives = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react4 = require("react");
var import_jsx_runtime3 = require("react/jsx-runtime");
var Spinner = () => /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("span", { className: "tb-spinner", "aria-hidden": true });

// src/frame/toasts.tsx
var import_jsx_runtime4 = require("react/jsx-runtime");
var HOLD_MS = 5e3;
var HOLD_FOR_ACTION_MS = 15e3;
var toasts = new Store([]);
function toast(text, options = {}) {
  const dismiss = () => toasts.update((all) => all.filter((other) => other !== shown));
  const shown = { key: text, ...options, text, dismiss };
  toasts.update((all) => [...all.filter(({ key }) => key !== shown.key), shown]);
  return dismiss;
}
function toastError(failure) {
  toast(errorText(failure), { tone: "warning", sticky: true });
}
function Toast({ shown }) {
  const { text, tone = "success", action, sticky, dismiss } = shown;
  const [hovered, setHovered] = (0, import_react5.useState)(false);
  const [focused, setFocused] = (0, import_react5.useState)(false);
  (0, import_react5.useEffect)(() => {
    if (sticky || hovered || focused) return;
    const timer = setTimeout(dismiss, action ? HOLD_FOR_ACTION_MS : HOLD_MS);
    return () => clearTimeout(timer);
  }, [shown, hovered, focused]);
  async function act() {
    dismiss();
    await action?.run();
  }
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(
    "div",
    {
      className: "tb-toast",
      role: tone === "warning" ? "alert" : "status",
      "data-tone": tone,
      onPointerEnter: () => setHovered(true),
      onPointerLeave: () => setHovered(false),
      onFocus: () => setFocused(true),
      onBlur: () => setFocused(false),
      children: [
        tone === "progress" ? /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Spinner, {}) : /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Icon, { name: tone === "success" ? "Check" : "Warning" }),
        /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("span", { className: "tb-toast-text", children: text }),
        action && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("button", { type: "button", className: "tb-toast-action", onClick: () => act().catch(toastError), children: action.label }),
        /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("button", { type: "button", className: "tb-toast-close", "aria-label": common("dismiss"), onClick: dismiss, children: /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Icon, { name: "Close", size: 14 }) })
      ]
    }
  );
}
function Toasts() {
  return (0, import_react_dom.createPortal)(
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("div", { className: "tb-toasts", children: useStore(toasts).map((shown) => /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Toast, { shown }, shown.key)) }),
    document.body
  );
}

// src/frame/dialogs.tsx
var import_jsx_runtime5 = require("react/jsx-runtime");
var dialogs = new Store([]);
var closeDialogs = () => dialogs.set([]);
var Contained = class extends import_react6.Component {
  state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  componentDidCatch(failure) {
    this.props.close();
    toastError(failure);
  }
  render() {
    return this.state.failed ? null : this.props.children;
  }
};
function Dialogs() {
  return useStore(dialogs).map(({ id, draw, close }) => /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Contained, { close, children: draw(close) }, id));
}

// src/frame/frame.css
var frame_default = "/* Colours are the host's own variables, so light and dark follow it. Those that 0.1 lacks have a fallback. */\nbody {\n  --tb-text: var(--dsw-alias-label-primary);\n  --tb-secondary: var(--dsw-alias-label-secondary);\n  --tb-muted: var(--dsw-alias-label-tertiary);\n  --tb-border: var(--dsw-alias-border-l2);\n  --tb-hover: var(--dsw-alias-interactive-bg-hover);\n  --tb-accent: var(--dsw-alias-state-business-primary);\n  --tb-good: color-mix(in srgb, var(--dsw-alias-state-success-primary) 72%, var(--tb-text));\n  --tb-warn: color-mix(in srgb, var(--dsw-alias-state-warn-label) 85%, var(--tb-text));\n  --tb-bad: var(--dsw-alias-state-error-primary);\n  --tb-radius: var(--dsw-radius-md, 12px);\n  --tb-mono: var(--ds-font-family-code, ui-monospace, monospace);\n}\n\n.tb-muted { color: var(--tb-muted); }\n.tb-grow { flex: 1; min-width: 0; }\n.tb-clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }\n.tb-icon { display: inline-flex; flex: none; }\n.tb-empty { display: flex; align-items: center; justify-content: center; gap: 8px; padding: 24px 12px; color: var(--tb-muted); }\n\n.tb-icon-button {\n  display: inline-flex; flex: none; align-items: center; justify-content: center;\n  width: 28px; height: 28px; padding: 0; border: 0; border-radius: var(--dsw-radius-sm, 14px);\n  background: none; color: var(--tb-muted); cursor: pointer;\n}\n.tb-icon-button:hover:enabled { background: var(--tb-hover); color: var(--tb-secondary); }\n.tb-icon-button:is(:disabled, [aria-disabled='true']) { opacity: 0.4; cursor: default; }\n.tb-link { padding: 0; border: 0; background: none; color: var(--tb-accent); font: inherit; cursor: pointer; white-space: nowrap; }\n.tb-link:hover { text-decoration: underline; }\n.tb-tag { flex: none; padding: 0 7px; border-radius: 9px; background: var(--tb-hover); color: var(--tb-secondary); font-size: 11px; line-height: 18px; white-space: nowrap; }\n\n.tb-spinner {\n  flex: none; box-sizing: border-box; width: 14px; height: 14px; border: 1.5px solid; border-right-color: transparent;\n  border-radius: 50%; corner-shape: round; animation: tb-spin 0.8s linear infinite;\n}\n@keyframes tb-spin { to { rotate: 1turn; } }\n\n.tb-checkbox { display: inline-flex; align-items: center; gap: 8px; cursor: pointer; }\n.tb-checkbox input { flex: none; width: 15px; height: 15px; margin: 0; accent-color: var(--dsw-alias-brand-primary); cursor: inherit; }\n.tb-checkbox:has(:disabled) { opacity: 0.5; cursor: default; }\n\n.tb-segmented { display: inline-flex; flex: none; padding: 2px; border-radius: 10px; background: var(--tb-hover); font-size: 13px; line-height: 24px; }\n.tb-segmented label { position: relative; flex: auto; padding: 1px 12px; border-radius: 8px; color: var(--tb-secondary); text-align: center; }\n.tb-segmented input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer; }\n.tb-segmented input:disabled { cursor: default; }\n.tb-segmented label:has(:checked) { background: var(--dsw-alias-bg-layer-2); color: var(--tb-text); box-shadow: 0 0 0 0.5px var(--tb-border), 0 1px 2px #0000000f; }\n.tb-segmented label:has(:disabled:not(:checked)) { opacity: 0.4; }\n\n:is(.tb-icon-button, .tb-link, .tb-checkbox input, .tb-toast button):focus-visible,\n.tb-segmented label:has(:focus-visible) { outline: 2px solid var(--tb-accent); outline-offset: 1px; }\n\n.tb-banner {\n  --tone: var(--tb-muted);\n  display: flex; flex: none; align-items: flex-start; gap: 8px; padding: 9px 12px; border-radius: var(--tb-radius);\n  background: color-mix(in srgb, var(--tone) 11%, transparent); font-size: 13px; line-height: 20px;\n}\n.tb-banner[data-tone='warning'] { --tone: var(--dsw-alias-state-warn-primary); }\n.tb-banner[data-tone='error'] { --tone: var(--tb-bad); }\n.tb-banner > .tb-icon { margin-top: 2px; color: var(--tone); }\n.tb-banner > button { flex: none; align-self: center; }\n.tb-banner-text { display: grid; flex: 1; gap: 6px; min-width: 0; overflow-wrap: anywhere; }\n\n.tb-list { overflow: hidden auto; overscroll-behavior: contain; overflow-anchor: none; }\n.tb-list > div { position: relative; }\n.tb-list > div > div { position: absolute; inset-inline: 0; }\n.tb-list > div > div:focus-visible { outline: 2px solid var(--tb-accent); outline-offset: -2px; }\n\n.tb-modal[role] { max-height: 100%; padding: 0; }\n.tb-modal-small[role] { width: min(440px, 100%); }\n.tb-modal-medium[role] { width: min(600px, 100%); }\n.tb-modal-large[role] { width: min(820px, 100%); }\n.tb-dialog { display: flex; flex-direction: column; min-height: 0; padding-bottom: 20px; outline: none; color: var(--tb-text); font-size: 14px; line-height: 22px; }\n.tb-dialog > header { display: flex; align-items: center; justify-content: space-between; gap: 8px; padding: 22px 14px 10px 24px; }\n.tb-dialog h2 { margin: 0; font-size: 16px; font-weight: 500; line-height: 24px; overflow-wrap: anywhere; }\n.tb-dialog p { margin: 0; }\n.tb-dialog-body { display: flex; flex-direction: column; gap: 12px; min-height: 0; padding: 4px 24px; overflow-y: auto; }\n.tb-dialog > footer { display: flex; align-items: center; justify-content: flex-end; gap: 8px; padding: 16px 24px 4px; }\n.tb-dialog > footer > button { flex: none; min-width: 72px; }\n.tb-dialog > footer > button[aria-disabled='true'] { opacity: 0.4; cursor: default; }\n\n.tb-toasts {\n  position: fixed; z-index: 1100; inset: 40px 24px auto; display: flex; flex-direction: column; align-items: center; gap: 8px;\n  pointer-events: none;\n}\n.tb-toast {\n  display: flex; align-items: center; gap: 10px; box-sizing: border-box; max-width: min(640px, 100%); padding: 12px 12px 12px 16px;\n  border-radius: var(--dsw-radius-lg, 14px); background: var(--dsw-alias-toast-bg); color: var(--dsw-alias-toast-label, #fff);\n  box-shadow: var(--dsw-shadow-lv3); font-size: 14px; line-height: 22px; pointer-events: auto; animation: tb-appear 0.16s ease-out;\n}\n.tb-toast[data-tone='success'] > .tb-icon { color: var(--dsw-alias-state-success-primary); }\n.tb-toast[data-tone='warning'] > .tb-icon { color: var(--dsw-alias-state-warn-primary); }\n.tb-toast-text { min-width: 0; overflow-wrap: anywhere; }\n.tb-toast button { display: inline-flex; flex: none; padding: 0 3px; border: 0; border-radius: 4px; background: none; font: inherit; cursor: pointer; }\n.tb-toast-action { color: var(--dsw-static-deepseek-400); }\n.tb-toast-close { color: inherit; opacity: 0.6; }\n.tb-toast button:hover { opacity: 0.8; }\n@keyframes tb-appear { from { opacity: 0; } }\n";

// src/frame/events.ts
var import_react7 = require("react");
var FIRST_RETRY_MS = 500;
var LAST_RETRY_MS = 3e4;
var bus = new EventTarget();
function onEvent(type, listener) {
  const forward = (event) => listener(event.detail);
  bus.addEventListener(type, forward);
  return () => bus.removeEventListener(type, forward);
}
function emit(type, detail) {
  bus.dispatchEvent(new CustomEvent(type, { detail }));
}
var refetch = () => emit("refetch");
function connect() {
  let socket;
  let timer;
  let delay = FIRST_RETRY_MS;
  function open() {
    let opened = false;
    socket = guarded("the event socket", () => new WebSocket(socketUrl("takeback/events")));
    if (!socket) return;
    socket.onopen = () => {
      opened = true;
      delay = FIRST_RETRY_MS;
      emit("connected");
      refetch();
    };
    socket.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      emit(event.type, event);
    };
    socket.onclose = () => {
      timer = setTimeout(open, delay);
      delay = Math.min(delay * 2, LAST_RETRY_MS);
      if (opened) emit("disconnected");
    };
  }
  open();
  return () => {
    clearTimeout(timer);
    if (!socket) return;
    socket.onclose = null;
    socket.close();
  };
}

// src/frame/status.ts
var PASSING = ["installing", "starting"];
var TOLD = "dsh-takeback.told";
var status = new Store(void 0);
function tellOnce(problem) {
  const told = JSON.parse(sessionStorage.getItem(TOLD) ?? "[]");
  if (told.includes(problem.message)) return;
  sessionStorage.setItem(TOLD, JSON.stringify([...told, problem.message]));
  toast(noticeText(problem), { tone: "warning", sticky: true });
}
function followStatus() {
  let asking = new AbortController();
  let disconnect;
  let endProgress;
  function show(now) {
    const becameReady = now.ready && status.getSnapshot()?.ready === false;
    status.set(now);
    const building = now.problems.find(({ code }) => code === "installing");
    if (building) endProgress = toast(noticeText(building), { tone: "progress", sticky: true, key: "installing" });
    else endProgress?.();
    for (const problem of now.problems) if (!PASSING.includes(problem.code)) tellOnce(problem);
    if (now.ready) disconnect ??= connect();
    else hangUp();
    if (becameReady) refetch();
  }
  function hangUp() {
    disconnect?.();
    disconnect = void 0;
  }
  async function ask() {
    asking.abort();
    const { signal } = asking = new AbortController();
    let after;
    do {
      const now = await call("status", { after }, signal).catch(() => void 0);
      if (!now) return;
      show(now);
      after = now.ready ? void 0 : now.revision;
    } while (after !== void 0);
  }
  const stops = [
    onEvent("connected", ask),
    onEvent("disconnected", ask),
    onEvent("problem", ({ problem }) => tellOnce(problem)),
    context.on("connection/reset", ask)
  ];
  window.addEventListener("focus", ask);
  void ask();
  return () => {
    window.removeEventListener("focus", ask);
    for (const stop of stops) stop();
    asking.abort();
    hangUp();
    status.set(void 0);
  };
}

// src/frame/register.ts
function register() {
  addStyles(frame_default);
  slot("shell.overlay", { id: "takeback-dialogs" }, Dialogs);
  slot("shell.overlay", { id: "takeback-toasts" }, Toasts);
  whileLoaded(() => closeDialogs);
  whileLoaded(followStatus);
}

// src/index.ts
var parts = { frame: register };
var name = "dsh-takeback";
var inject = ["slots", "locale", "sessions", "workspaces"];
function apply(context2) {
  attach(context2);
  for (const [part, register2] of Object.entries(parts)) guarded(part, register2);
}
return module.exports;
} });
