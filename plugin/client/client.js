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
function onCommand(listener) {
  return context.on("command/executed", (sessionId, name2, result) => result.kind === "success" && listener(sessionId, name2));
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
function formatTime(time) {
  const today = new Date(time).toDateString() === (/* @__PURE__ */ new Date()).toDateString();
  return new Date(time).toLocaleString(language(), { dateStyle: today ? void 0 : "medium", timeStyle: "short", hourCycle: "h23" });
}
function formatBytes(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${(bytes / 1024 ** power).toLocaleString(language(), { maximumFractionDigits: 1 })} ${units[power]}`;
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
  const register3 = () => context.slots.register({ name: name2, ...options, priority: freePriority(name2, options, 0) }, Localized);
  guarded(name2, () => context.slots.inject(name2, () => guarded(name2, register3) ?? nothing));
}
function wrapSlot(name2, key, Wrapper) {
  const others = () => context.slots.entries(name2).filter((entry) => entry.options.key === key && entry.component !== Outer);
  let inner;
  let unregister = nothing;
  function Outer(props) {
    useLocale();
    return /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Wrapper, { host: props, children: inner && /* @__PURE__ */ (0, import_jsx_runtime.jsx)(inner.component, { ...props }) });
  }
  let priority = -Infinity;
  function follow() {
    const next = others().find((entry) => (entry.options.priority ?? 0) > priority);
    if (next === inner) return;
    inner = next;
    unregister();
    unregister = nothing;
    if (!next) return;
    priority = freePriority(name2, { key }, (next.options.priority ?? 0) - 1);
    unregister = context.slots.register({ name: name2, key, priority, locale: next.locale, inject: next.inject }, Outer);
  }
  guarded(
    name2,
    () => context.slots.inject(name2, () => {
      guarded(name2, follow);
      const unsubscribe = guarded(name2, () => context.slots.subscribe(name2, () => guarded(name2, follow)));
      return () => {
        unsubscribe?.();
        unregister();
        inner = void 0;
      };
    })
  );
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
var TABBABLE = ':is(button, input, textarea, select, a[href], [tabindex]):not(:disabled, [tabindex="-1"])';
var modals = [];
function useModalFocus(content, onClose) {
  const close = (0, import_react2.useRef)(onClose);
  close.current = onClose;
  (0, import_react2.useLayoutEffect)(() => {
    const modal = content.current;
    if (!modal || "useModalLayer" in primitives) return;
    const opener = document.activeElement;
    const onKey = (event) => {
      if (modals.at(-1) !== modal || event.isComposing) return;
      if (event.key === "Escape") {
        event.stopImmediatePropagation();
        close.current();
      } else if (event.key === "Tab") {
        const stops = [...modal.querySelectorAll(TABBABLE)];
        if (event.shiftKey) stops.reverse();
        if (document.activeElement !== stops.at(-1) && modal.contains(document.activeElement)) return;
        event.preventDefault();
        stops[0]?.focus();
      }
    };
    modals.push(modal);
    (modal.querySelector("[data-modal-autofocus]") ?? modal).focus();
    document.addEventListener("keydown", onKey, true);
    return () => {
      document.removeEventListener("keydown", onKey, true);
      modals.splice(modals.indexOf(modal), 1);
      opener?.focus();
    };
  }, [content]);
}
function actionRow(message) {
  const marked = message.querySelector("[data-clock]");
  return marked ?? [...message.querySelectorAll('[class*="_actions"]:has(> button)')].at(-1) ?? null;
}
var sessionList = () => context.get("sessions").list;
var workspaceList = () => context.get("workspaces").list;
function currentSession() {
  const { byId, current } = sessionList().getSnapshot();
  return current ?? Object.values(byId).find((session) => session.retainedBy?.mainView)?.id;
}
var refreshSessions = () => context.get("sessions").refresh();
function until(source, holds) {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      unsubscribe();
      resolve();
    };
    const timer = setTimeout(finish, 1e4);
    const unsubscribe = source.subscribe(() => holds(source.getSnapshot()) && finish());
    if (holds(source.getSnapshot())) finish();
  });
}
async function openSession(id) {
  if (!sessionList().getSnapshot().byId[id]) await refreshSessions();
  await until(sessionList(), ({ byId }) => id in byId);
  await until(workspaceList(), ({ archivedSessionIds }) => !archivedSessionIds.includes(id));
  const workspace = context.get("uiWorkspace");
  if (workspace?.openSession) workspace.openSession(id);
  else context.get("sessions").open(id);
  await new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 200);
  });
}
function readComposer(sessionId) {
  const conversation = context.get("conversation");
  const { draft, attachmentIds, imageIds } = conversation.input.shell(sessionId).snapshot;
  const attached = attachmentIds ? conversation.resolveDraftAttachments(attachmentIds) : conversation.draftImages(imageIds ?? []);
  return { text: draft, files: attached.map(({ file }) => file) };
}
function writeComposer(sessionId, { text, files }) {
  const conversation = context.get("conversation");
  const input = conversation.input.shell(sessionId);
  const ids = (drafts) => drafts.map(({ id }) => id);
  input.setDraft(text);
  if (input.addAttachments) input.addAttachments(ids(conversation.createDrafts(sessionId, files)));
  else input.addImages(ids(conversation.createDraftImages(files)));
  if (input.focus) input.focus();
  else document.querySelector("[data-composer-input]")?.focus();
}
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
var errorCode = (failure) => failure instanceof ApiError ? failure.code : void 0;
var errorText = (failure) => failure instanceof Error ? failure.message : String(failure);

// src/frame/controls.tsx
var import_dsh_client_ui_primitives = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react4 = require("react");
var import_jsx_runtime3 = require("react/jsx-runtime");
var Spinner = () => /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("span", { className: "tb-spinner", "aria-hidden": true });
function IconButton({ label, ...button }) {
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(import_dsh_client_ui_primitives.Tooltip, { label, side: "bottom", children: /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("button", { type: "button", className: "tb-icon-button", "aria-label": label, ...button }) });
}
function Checkbox({ checked, onChange, label, disabled, children }) {
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("label", { className: "tb-checkbox", children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(
      "input",
      {
        type: "checkbox",
        ref: (input) => void (input && (input.indeterminate = checked === "mixed")),
        checked: checked === true,
        disabled,
        "aria-label": label,
        onChange: (event) => onChange(event.target.checked)
      }
    ),
    children && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("span", { children })
  ] });
}
function Segmented({ label, value, options, onChange }) {
  const name2 = (0, import_react4.useId)();
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("div", { className: "tb-segmented", role: "radiogroup", "aria-label": label, children: options.map((option) => /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("label", { children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(
      "input",
      {
        type: "radio",
        name: name2,
        checked: option.value === value,
        disabled: option.disabled,
        onChange: () => onChange(option.value)
      }
    ),
    option.label
  ] }, option.value)) });
}
function Banner({ tone, action, children }) {
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { className: "tb-banner", "data-tone": tone, role: tone === "error" ? "alert" : "note", children: [
    tone !== "info" && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Icon, { name: "Warning" }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("div", { className: "tb-banner-text", children }),
    action
  ] });
}

// src/frame/toasts.tsx
var import_jsx_runtime4 = require("react/jsx-runtime");
var HOLD_MS = 5e3;
var HOLD_FOR_ACTION_MS = 15e3;
var toasts = new Store([]);
function toast(text, options = {}) {
  const dismiss = () => toasts.update((all) => all.filter((other) => other !== shown));
  const shown = { key: text, ...options, text, dismiss };
  toasts.update((all) => {
    const index = all.findIndex(({ key }) => key === shown.key);
    return index < 0 ? [...all, shown] : all.with(index, shown);
  });
  return dismiss;
}
function toastError(failure) {
  toast(errorText(failure), { tone: "warning", sticky: true });
}
function Toast({ shown }) {
  const { text, tone = "success", action, sticky, dismiss, onDismiss } = shown;
  const [hovered, setHovered] = (0, import_react5.useState)(false);
  const [focused, setFocused] = (0, import_react5.useState)(false);
  (0, import_react5.useEffect)(() => {
    if (sticky || hovered || focused) return;
    const timer = setTimeout(dismiss, action ? HOLD_FOR_ACTION_MS : HOLD_MS);
    return () => clearTimeout(timer);
  }, [shown, hovered, focused]);
  function close() {
    dismiss();
    onDismiss?.();
  }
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
        /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("button", { type: "button", className: "tb-toast-close", "aria-label": common("dismiss"), onClick: close, children: /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Icon, { name: "Close", size: 14 }) })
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
var lastId = 0;
function showDialog(draw) {
  const id = ++lastId;
  const close = () => dialogs.update((all) => all.filter((other) => other.id !== id));
  dialogs.update((all) => [...all, { id, draw, close }]);
  return close;
}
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
function Dialog({ title, onClose, onEnter, size = "small", footer, children }) {
  const content = (0, import_react6.useRef)(null);
  useModalFocus(content, onClose);
  function onKeyDown({ key, repeat, target, nativeEvent }) {
    if (key !== "Enter" || nativeEvent.isComposing) return;
    if (repeat) nativeEvent.preventDefault();
    else if (!target.closest("button, textarea, a")) onEnter?.();
  }
  return /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(import_dsh_client_ui_primitives2.Modal, { open: true, headless: true, title, className: `tb-modal tb-modal-${size}`, onClose, children: /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)("div", { ref: content, className: "tb-dialog", tabIndex: -1, onKeyDown, children: [
    /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)("header", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("h2", { children: title }),
      /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("button", { type: "button", className: "tb-icon-button", "aria-label": common("close"), onClick: onClose, children: /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Icon, { name: "Close", size: 14 }) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("div", { className: "tb-dialog-body", children }),
    footer && /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("footer", { children: footer })
  ] }) });
}

// src/frame/frame.css
var frame_default = "/* Colours are the host's own variables, so light and dark follow it. Those that 0.1 lacks have a fallback. */\nbody {\n  --tb-text: var(--dsw-alias-label-primary);\n  --tb-secondary: var(--dsw-alias-label-secondary);\n  --tb-muted: var(--dsw-alias-label-tertiary);\n  --tb-border: var(--dsw-alias-border-l2);\n  --tb-hover: var(--dsw-alias-interactive-bg-hover);\n  --tb-accent: var(--dsw-alias-state-business-primary);\n  --tb-good: color-mix(in srgb, var(--dsw-alias-state-success-primary) 72%, var(--tb-text));\n  --tb-warn: color-mix(in srgb, var(--dsw-alias-state-warn-label) 85%, var(--tb-text));\n  --tb-bad: var(--dsw-alias-state-error-primary);\n  --tb-radius: var(--dsw-radius-md, 12px);\n  --tb-mono: var(--ds-font-family-code, ui-monospace, monospace);\n}\n\n.tb-muted { color: var(--tb-muted); }\n.tb-grow { flex: 1; min-width: 0; }\n.tb-clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }\n.tb-icon { display: inline-flex; flex: none; }\n.tb-empty { display: flex; align-items: center; justify-content: center; gap: 8px; padding: 24px 12px; color: var(--tb-muted); }\n\n.tb-icon-button {\n  display: inline-flex; flex: none; align-items: center; justify-content: center;\n  width: 28px; height: 28px; padding: 0; border: 0; border-radius: var(--dsw-radius-sm, 14px);\n  background: none; color: var(--tb-muted); cursor: pointer;\n}\n.tb-icon-button:hover:enabled { background: var(--tb-hover); color: var(--tb-secondary); }\n.tb-icon-button:is(:disabled, [aria-disabled='true']) { opacity: 0.4; cursor: default; }\n.tb-link { padding: 0; border: 0; background: none; color: var(--tb-accent); font: inherit; cursor: pointer; white-space: nowrap; }\n.tb-link:hover { text-decoration: underline; }\n.tb-tag { flex: none; padding: 0 7px; border-radius: 9px; background: var(--tb-hover); color: var(--tb-secondary); font-size: 11px; line-height: 18px; white-space: nowrap; }\n\n.tb-spinner {\n  flex: none; box-sizing: border-box; width: 14px; height: 14px; border: 1.5px solid; border-right-color: transparent;\n  border-radius: 50%; corner-shape: round; animation: tb-spin 0.8s linear infinite;\n}\n@keyframes tb-spin { to { rotate: 1turn; } }\n\n.tb-checkbox { display: inline-flex; align-items: center; gap: 8px; cursor: pointer; }\n.tb-checkbox input { flex: none; width: 15px; height: 15px; margin: 0; accent-color: var(--dsw-alias-brand-primary); cursor: inherit; }\n.tb-checkbox:has(:disabled) { opacity: 0.5; cursor: default; }\n\n.tb-segmented { display: inline-flex; flex: none; padding: 2px; border-radius: 10px; background: var(--tb-hover); font-size: 13px; line-height: 24px; }\n.tb-segmented label { position: relative; flex: auto; padding: 1px 12px; border-radius: 8px; color: var(--tb-secondary); text-align: center; }\n.tb-segmented input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer; }\n.tb-segmented input:disabled { cursor: default; }\n.tb-segmented label:has(:checked) { background: var(--dsw-alias-bg-layer-2); color: var(--tb-text); box-shadow: 0 0 0 0.5px var(--tb-border), 0 1px 2px #0000000f; }\n.tb-segmented label:has(:disabled:not(:checked)) { opacity: 0.4; }\n\n:is(.tb-icon-button, .tb-link, .tb-checkbox input, .tb-toast button):focus-visible,\n.tb-segmented label:has(:focus-visible) { outline: 2px solid var(--tb-accent); outline-offset: 1px; }\n\n.tb-banner {\n  --tone: var(--tb-muted);\n  display: flex; flex: none; align-items: flex-start; gap: 8px; padding: 9px 12px; border-radius: var(--tb-radius);\n  background: color-mix(in srgb, var(--tone) 11%, transparent); font-size: 13px; line-height: 20px;\n}\n.tb-banner[data-tone='warning'] { --tone: var(--dsw-alias-state-warn-primary); }\n.tb-banner[data-tone='error'] { --tone: var(--tb-bad); }\n.tb-banner > .tb-icon { margin-top: 2px; color: var(--tone); }\n.tb-banner > button { flex: none; align-self: center; }\n.tb-banner-text { display: grid; flex: 1; gap: 6px; min-width: 0; overflow-wrap: anywhere; }\n\n.tb-list { overflow: hidden auto; overscroll-behavior: contain; overflow-anchor: none; }\n.tb-list > div { position: relative; }\n.tb-list > div > div { position: absolute; inset-inline: 0; }\n.tb-list > div > div:focus-visible { outline: 2px solid var(--tb-accent); outline-offset: -2px; }\n\n.tb-modal[role] { max-height: 100%; padding: 0; }\n.tb-modal-small[role] { width: min(440px, 100%); }\n.tb-modal-medium[role] { width: min(600px, 100%); }\n.tb-modal-large[role] { width: min(820px, 100%); }\n.tb-dialog { display: flex; flex-direction: column; min-height: 0; padding-bottom: 20px; outline: none; color: var(--tb-text); font-size: 14px; line-height: 22px; }\n.tb-dialog > header { display: flex; align-items: center; justify-content: space-between; gap: 8px; padding: 22px 14px 10px 24px; }\n.tb-dialog h2 { margin: 0; font-size: 16px; font-weight: 500; line-height: 24px; overflow-wrap: anywhere; }\n.tb-dialog p { margin: 0; }\n.tb-dialog-body { display: flex; flex-direction: column; gap: 12px; min-height: 0; padding: 4px 24px; overflow-y: auto; }\n.tb-dialog > footer { display: flex; align-items: center; justify-content: flex-end; gap: 8px; padding: 16px 24px 4px; }\n.tb-dialog > footer > button { flex: none; min-width: 72px; }\n.tb-dialog > footer > button[aria-disabled='true'] { opacity: 0.4; cursor: default; }\n\n.tb-toasts {\n  position: fixed; z-index: 1100; inset: 40px 24px auto; display: flex; flex-direction: column; align-items: center; gap: 8px;\n  pointer-events: none;\n}\n.tb-toast {\n  display: flex; align-items: center; gap: 10px; box-sizing: border-box; max-width: min(640px, 100%); padding: 12px 12px 12px 16px;\n  border-radius: var(--dsw-radius-lg, 14px); background: var(--dsw-alias-toast-bg); color: var(--dsw-alias-toast-label, #fff);\n  box-shadow: var(--dsw-shadow-lv3); font-size: 14px; line-height: 22px; pointer-events: auto; animation: tb-appear 0.16s ease-out;\n}\n.tb-toast[data-tone='success'] > .tb-icon { color: var(--dsw-alias-state-success-primary); }\n.tb-toast[data-tone='warning'] > .tb-icon { color: var(--dsw-alias-state-warn-primary); }\n.tb-toast-text { min-width: 0; overflow-wrap: anywhere; }\n.tb-toast button { display: inline-flex; flex: none; padding: 0 3px; border: 0; border-radius: 4px; background: none; font: inherit; cursor: pointer; }\n.tb-toast-action { color: var(--dsw-static-deepseek-400); }\n.tb-toast-close { color: inherit; opacity: 0.6; }\n.tb-toast button:hover { opacity: 0.8; }\n@keyframes tb-appear { from { opacity: 0; } }\n";

// src/frame/events.ts
var import_react7 = require("react");
var FIRST_RETRY_MS = 500;
var LAST_RETRY_MS = 3e4;
var bus = new EventTarget();
var socket;
var isConnected = () => socket?.readyState === WebSocket.OPEN;
function onEvent(type, listener) {
  const forward = (event) => listener(event.detail);
  bus.addEventListener(type, forward);
  return () => bus.removeEventListener(type, forward);
}
function useEvent(type, listener) {
  const latest = (0, import_react7.useRef)(listener);
  latest.current = listener;
  (0, import_react7.useEffect)(() => onEvent(type, (event) => latest.current(event)), [type]);
}
function emit(type, detail) {
  bus.dispatchEvent(new CustomEvent(type, { detail }));
}
var refetch = () => emit("refetch");
function connect() {
  let timer;
  let delay = FIRST_RETRY_MS;
  function open2() {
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
      timer = setTimeout(open2, delay);
      delay = Math.min(delay * 2, LAST_RETRY_MS);
      if (opened) emit("disconnected");
    };
  }
  open2();
  return () => {
    clearTimeout(timer);
    if (!socket) return;
    socket.onclose = null;
    socket.close();
  };
}

// src/frame/status.ts
var DISMISSED = "dsh-takeback.dismissed";
var status = new Store(void 0);
var useStatus = () => useStore(status);
var useReady = () => useStatus()?.ready === true;
var dismissed = () => JSON.parse(sessionStorage.getItem(DISMISSED) ?? "[]");
function tell(problem) {
  if (dismissed().includes(problem.message)) return;
  const onDismiss = () => sessionStorage.setItem(DISMISSED, JSON.stringify([...dismissed(), problem.message]));
  const tone = problem.code === "installing" ? "progress" : "warning";
  return toast(noticeText(problem), { tone, sticky: true, key: problem.message, onDismiss });
}
function followStatus() {
  let asking = new AbortController();
  let disconnect;
  let told = [];
  function show(now) {
    const becameReady = now.ready && status.getSnapshot()?.ready === false;
    status.set(now);
    const earlier = told;
    told = now.problems.filter(({ code }) => code !== "starting").map(tell);
    for (const withdraw of earlier) withdraw?.();
    if (now.ready) disconnect ??= connect();
    else hangUp();
    if (becameReady) refetch();
  }
  function hangUp() {
    disconnect?.();
    disconnect = void 0;
  }
  async function ask2() {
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
    onEvent("connected", ask2),
    onEvent("disconnected", ask2),
    onEvent("problem", ({ problem }) => tell(problem)),
    context.on("connection/reset", ask2)
  ];
  window.addEventListener("focus", ask2);
  void ask2();
  return () => {
    window.removeEventListener("focus", ask2);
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

// src/frame/query.ts
var import_react8 = require("react");
var Query = class {
  constructor(key, ask2, events) {
    this.key = key;
    this.ask = ask2;
    this.events = events;
  }
  key;
  ask;
  events;
  state = new Store({});
  readers = 0;
  stopListening = [];
  loading = false;
  outdated = false;
  subscribe = (listener) => {
    if (this.readers++ === 0) {
      queries.set(this.key, this);
      this.stopListening = ["refetch", ...this.events].map((type) => onEvent(type, this.load));
      void this.load();
    }
    const unsubscribe = this.state.subscribe(listener);
    return () => {
      unsubscribe();
      if (--this.readers > 0) return;
      for (const stop of this.stopListening) stop();
      queries.delete(this.key);
    };
  };
  /** A burst of events costs one more request, after the one under way. */
  load = async () => {
    this.outdated = true;
    if (this.loading) return;
    this.loading = true;
    while (this.outdated) {
      this.outdated = false;
      try {
        this.state.set({ data: await this.ask() });
      } catch (failure) {
        this.state.update(({ data }) => ({ data, error: errorText(failure) }));
      }
    }
    this.loading = false;
  };
};
var queries = /* @__PURE__ */ new Map();
function useQuery(op, request = {}, events = []) {
  const key = JSON.stringify([op, request, events]);
  const query = (0, import_react8.useMemo)(() => {
    if (!queries.has(key)) queries.set(key, new Query(key, () => call(op, request), events));
    return queries.get(key);
  }, [key]);
  return (0, import_react8.useSyncExternalStore)(query.subscribe, query.state.getSnapshot);
}

// src/frame/WindowedList.tsx
var import_react9 = require("react");
var import_jsx_runtime6 = require("react/jsx-runtime");
var OVERSCAN_PX = 300;
var CONTROLS = "input, button, a";
function rowAt(tops, y) {
  let [low, high] = [0, tops.length - 2];
  while (low < high) {
    const middle = low + high + 1 >> 1;
    if (tops[middle] <= y) low = middle;
    else high = middle - 1;
  }
  return low;
}
function WindowedList({ label, items, itemKey, rowHeight, className = "", children }) {
  const scroller = (0, import_react9.useRef)(null);
  const heights = (0, import_react9.useRef)(/* @__PURE__ */ new Map()).current;
  const wantsFocus = (0, import_react9.useRef)(false);
  const [measured, setMeasured] = (0, import_react9.useState)(0);
  const [scrollTop, setScrollTop] = (0, import_react9.useState)(0);
  const [activeKey, setActiveKey] = (0, import_react9.useState)();
  const keys = (0, import_react9.useMemo)(() => items.map(itemKey), [items]);
  const tops = (0, import_react9.useMemo)(() => {
    const sums = [0];
    for (const key of keys) sums.push(sums[sums.length - 1] + (heights.get(key) ?? rowHeight));
    return sums;
  }, [keys, measured]);
  const active = (0, import_react9.useMemo)(() => Math.max(keys.indexOf(activeKey), 0), [keys, activeKey]);
  const first = rowAt(tops, scrollTop - OVERSCAN_PX);
  const last = Math.min(rowAt(tops, scrollTop + window.innerHeight + OVERSCAN_PX), items.length - 1);
  const drawn = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  if (active < first) drawn.unshift(active);
  if (active > last && items.length > 0) drawn.push(active);
  (0, import_react9.useLayoutEffect)(() => {
    const rows = [...scroller.current.querySelectorAll(":scope > div > [data-index]")];
    for (const row of rows) {
      const isActive = Number(row.dataset.index) === active;
      const controls = [...row.querySelectorAll(CONTROLS)];
      const entry = controls.find((control) => !control.matches(":disabled")) ?? row;
      for (const stop of [row, ...controls]) stop.tabIndex = isActive && (stop !== row || entry === row) ? 0 : -1;
      if (isActive && wantsFocus.current) {
        wantsFocus.current = false;
        entry.focus({ preventScroll: true });
        row.scrollIntoView({ block: "nearest" });
      }
    }
    const measure = () => {
      const resized = rows.filter((row) => {
        const key = keys[Number(row.dataset.index)];
        const known = heights.get(key) ?? rowHeight;
        if (row.offsetHeight > 0) heights.set(key, row.offsetHeight);
        return row.offsetHeight > 0 && row.offsetHeight !== known;
      });
      if (resized.length > 0) setMeasured((count) => count + 1);
    };
    measure();
    const observer = new ResizeObserver(measure);
    for (const row of rows) observer.observe(row);
    return () => observer.disconnect();
  });
  function onKeyDown(event) {
    const page = Math.floor(scroller.current.clientHeight / rowHeight);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
    if (!(event.key in steps)) return;
    event.preventDefault();
    const next = Math.max(0, Math.min(active + steps[event.key], items.length - 1));
    wantsFocus.current = next !== active;
    setActiveKey(keys[next]);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(
    "div",
    {
      ref: scroller,
      className: `tb-list ${className}`,
      onScroll: (event) => setScrollTop(event.currentTarget.scrollTop),
      onKeyDown,
      children: /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("div", { role: "list", "aria-label": label, style: { height: tops[items.length] }, children: drawn.map((index) => /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(
        "div",
        {
          role: "listitem",
          "aria-posinset": index + 1,
          "aria-setsize": items.length,
          "data-index": index,
          style: { top: tops[index] },
          onFocus: () => setActiveKey(keys[index]),
          children: children(items[index], index)
        },
        keys[index]
      )) })
    }
  );
}

// src/recall/drafts.ts
var import_dsh_client_ui_primitives3 = require("@deepseek-ai/dsh-client-ui-primitives");

// src/recall/strings.ts
var t = strings({
  recall: { en: "Recall", zh: "撤回" },
  edit: { en: "Edit and resend", zh: "编辑并重新发送" },
  editedText: { en: "Edited message", zh: "编辑后的消息" },
  review: { en: "Continue", zh: "继续" },
  keptAttachments: { en: ["{count} attachment is kept", "{count} attachments are kept"], zh: "保留 {count} 个附件" },
  noCheckpoint: { en: "No checkpoint", zh: "没有检查点" },
  "title.message": { en: "Recall this message?", zh: "撤回这条消息？" },
  "title.edit": { en: "Replace this message?", zh: "替换这条消息？" },
  "title.checkpoint": { en: "Go back to this checkpoint?", zh: "回到这个检查点？" },
  "title.version": { en: "Bring the files along?", zh: "把文件也切换过来？" },
  "title.undo": { en: "Undo this?", zh: "撤销这次操作？" },
  scope: { en: "What goes back", zh: "撤回范围" },
  "scope.both": { en: "Files and conversation", zh: "文件和对话" },
  "scope.files": { en: "Files only", zh: "仅文件" },
  "scope.conversation": { en: "Conversation only", zh: "仅对话" },
  "effect.both": { en: "The conversation and these files go back to just before it.", zh: "对话和以下文件将回到这条消息之前。" },
  "effect.files": { en: "These files go back. The conversation stays as it is.", zh: "以下文件将被还原，对话保持不变。" },
  "effect.conversation": { en: "The conversation goes back. No file changes.", zh: "对话将回退，文件不会改动。" },
  "effect.undo": { en: "The conversation and these files return to how they were.", zh: "对话和以下文件将恢复原状。" },
  "effect.version": { en: "These files return to how this version left them.", zh: "以下文件将恢复为离开此版本时的状态。" },
  nothingChanged: { en: "No file needs to change.", zh: "没有需要改动的文件。" },
  undoable: { en: "You can undo this.", zh: "此操作可以撤销。" },
  planning: { en: "Comparing files…", zh: "正在比较文件…" },
  applying: { en: "Going back…", zh: "正在回退…" },
  progress: { en: "{done} of {total}", zh: "{done} / {total}" },
  stale: { en: "Files have changed in the meantime. This is the new plan; nothing has been done yet.", zh: "文件在此期间发生了变化。以下是新的计划，尚未执行任何操作。" },
  expired: { en: "The plan had expired. This is the new one; nothing has been done yet.", zh: "原计划已过期。以下是新的计划，尚未执行任何操作。" },
  completed: { en: "Some paths stay ticked because the chosen ones cannot go back without them.", zh: "部分路径保持勾选，因为所选文件必须与它们一起还原。" },
  acknowledge: { en: "I understand, and want to go on", zh: "我已了解，仍要继续" },
  busy: { en: "Work is still going on in this workspace:", zh: "此工作区仍有任务在运行：" },
  stop: { en: ["Stop it", "Stop them"], zh: "停止" },
  checkAgain: { en: "Check again", zh: "重新检查" },
  thisConversation: { en: "this conversation", zh: "当前对话" },
  "blocker.turn": { en: "A turn in {name}", zh: "进行中的一轮对话：{name}" },
  "blocker.subagent": { en: "Subagent: {name}", zh: "子智能体：{name}" },
  "blocker.job": { en: "Background job: {name}", zh: "后台任务：{name}" },
  "blocker.process": { en: "Another DSH process: {name}", zh: "另一个 DSH 进程：{name}" },
  others: {
    en: ["{count} file changed outside this conversation’s work.", "{count} files changed outside this conversation’s work."],
    zh: "有 {count} 个文件在本对话工作之外发生过改动。"
  },
  othersUnsure: {
    en: ["{count} file may have changed outside this conversation’s work.", "{count} files may have changed outside this conversation’s work."],
    zh: "有 {count} 个文件可能在本对话工作之外发生过改动。"
  },
  keepOthers: { en: "Keep those changes", zh: "保留这些改动" },
  "section.agent": { en: "Changed during this conversation’s work", zh: "在本对话工作期间改动" },
  "section.others": { en: "Changed at other times", zh: "在其他时间改动" },
  "section.uncovered": { en: "Not covered, left as is", zh: "未覆盖，保持原样" },
  "by.other-session": { en: "during another session", zh: "其他会话工作期间" },
  "by.outside": { en: "between turns", zh: "两轮对话之间" },
  "by.mixed": { en: "during and outside the work", zh: "工作期间及之外" },
  "by.unknown": { en: "time unknown", zh: "时间不明" },
  merged: { en: "in part", zh: "部分还原" },
  files: { en: "Files", zh: "文件" },
  allFiles: { en: "All files", zh: "全部文件" },
  noneChosen: { en: "No file chosen", zh: "未选择文件" },
  fileCount: { en: ["{count} file", "{count} files"], zh: "{count} 个文件" },
  "count.modify": { en: "{count} modified", zh: "修改 {count} 个" },
  "count.restore": { en: "{count} restored", zh: "恢复 {count} 个" },
  "count.delete": { en: "{count} deleted", zh: "删除 {count} 个" },
  "action.modify": { en: "Modified", zh: "修改" },
  "action.restore": { en: "Restored", zh: "恢复" },
  "action.delete": { en: "Deleted", zh: "删除" },
  leftAlone: { en: "Left as is", zh: "不改动" },
  "reason.excluded": { en: "Excluded", zh: "已排除" },
  "reason.repository": { en: "Git’s own data", zh: "Git 自身的数据" },
  "reason.too-large": { en: "Over the size limit", zh: "超过大小上限" },
  "reason.unreadable": { en: "Could not be read", zh: "无法读取" },
  "reason.special": { en: "Not a regular file", zh: "不是普通文件" },
  "reason.unstable": { en: "Kept changing while it was read", zh: "读取期间不断变化" },
  "reason.ignored-folder": { en: "Folder ignored by git", zh: "被 git 忽略的文件夹" },
  "reason.ignored-large": { en: "Large and ignored by git", zh: "被 git 忽略的大文件" },
  "reason.ignored": { en: "Ignored by git; tick to include it", zh: "被 git 忽略，勾选后一并还原" },
  "reason.not-recorded": { en: "Not recorded in the checkpoint", zh: "检查点中没有记录" },
  "reason.in-the-way": { en: "Something not covered is in its way", zh: "被未覆盖的内容挡住" },
  "reason.kept": { en: "Kept: changed at another time", zh: "已保留：在其他时间改动" },
  "reason.conflict": { en: "Kept: the changes overlap", zh: "已保留：改动相互重叠" },
  hunk: { en: "Line {line}", zh: "第 {line} 行" },
  hunkOf: { en: "{path}, line {line}", zh: "{path} 第 {line} 行" },
  legend: { en: "− goes away   + comes back", zh: "− 将被去掉   + 将被恢复" },
  "diff.binary": { en: "Binary file: {before} → {after}", zh: "二进制文件：{before} → {after}" },
  "diff.large": { en: "Too large to compare by line: {before} → {after}", zh: "文件过大，无法逐行比较：{before} → {after}" },
  "diff.text": { en: "Text file: {before} → {after}", zh: "文本文件：{before} → {after}" },
  "diff.link": { en: "Link: {before} → {after}", zh: "链接：{before} → {after}" },
  "diff.folder": { en: "Folder: {before} → {after}", zh: "文件夹：{before} → {after}" },
  "diff.mode": { en: "Permissions: {before} → {after}", zh: "权限：{before} → {after}" },
  absent: { en: "absent", zh: "不存在" },
  aFolder: { en: "a folder", zh: "文件夹" },
  recalled: { en: "Message recalled.", zh: "消息已撤回。" },
  replaced: { en: "Message replaced.", zh: "消息已替换。" },
  undone: { en: "Undone.", zh: "已撤销。" },
  wentBack: { en: ["{count} file went back.", "{count} files went back."], zh: "已还原 {count} 个文件。" },
  lostAttachment: { en: "{name} could not be attached again: {cause}", zh: "无法重新附加 {name}：{cause}" },
  notOpened: { en: "The conversation could not be opened here: {cause}", zh: "无法在此打开对话：{cause}" },
  copyDraft: { en: "Copy my draft", zh: "复制我的草稿" },
  versions: { en: "Versions", zh: "版本" },
  previousVersion: { en: "Previous version", zh: "上一个版本" },
  nextVersion: { en: "Next version", zh: "下一个版本" },
  switched: { en: "Version {number} of {count}. No file was changed.", zh: "第 {number} 个版本，共 {count} 个。文件没有改动。" },
  bringFiles: { en: "Bring the files along…", zh: "同时切换文件…" },
  history: { en: "History", zh: "历史" },
  noHistory: { en: "Each message that you send gets a checkpoint here.", zh: "你发送的每条消息都会在这里留下一个检查点。" },
  checkpointName: { en: "Name a checkpoint of the files as they are now", zh: "为文件的当前状态命名一个检查点" },
  saveCheckpoint: { en: "Save checkpoint", zh: "保存检查点" },
  "kind.message": { en: "Message", zh: "消息" },
  "kind.named": { en: "Checkpoint", zh: "检查点" },
  "kind.recall": { en: "Recalled", zh: "已撤回" },
  "kind.undo": { en: "Undone", zh: "已撤销" },
  filesChanged: { en: ["{count} file changed", "{count} files changed"], zh: "改动了 {count} 个文件" },
  "did.added": { en: "Added", zh: "新增" },
  "did.modified": { en: "Modified", zh: "修改" },
  "did.deleted": { en: "Deleted", zh: "删除" },
  more: { en: "and {count} more", zh: "另有 {count} 个" },
  pending: { en: "Saving…", zh: "保存中…" },
  goBack: { en: "Go back…", zh: "回到此处…" },
  undoAsk: { en: "Undo…", zh: "撤销…" }
});

// src/recall/drafts.ts
var EMPTY = { text: "", files: [] };
var refilled = /* @__PURE__ */ new Map();
function typedIn(sessionId) {
  if (currentSession() !== sessionId) return EMPTY;
  const { text, files } = readComposer(sessionId);
  const ours = refilled.get(sessionId) ?? EMPTY;
  const untouched = ours.text !== "" && (text === ours.text || text.startsWith(`${ours.text}
`));
  return {
    text: untouched ? text.slice(ours.text.length).trimStart() : text,
    files: files.filter((file) => !ours.files.includes(file))
  };
}
function join(first, second) {
  const holds = (whole, part) => part.trim() === "" || `
${whole}
`.includes(`
${part}
`);
  if (holds(first, second)) return first;
  return holds(second, first) ? second : `${first}

${second}`;
}
async function download({ sessionId, text, attachments }) {
  const files = await Promise.all(
    attachments.map(async ({ id, name: name2, mediaType }) => {
      try {
        const response = await post("attachments/read", { sessionId, attachmentId: id });
        return [new File([await response.blob()], name2, { type: mediaType })];
      } catch (failure) {
        toast(t("lostAttachment", { name: name2, cause: errorText(failure) }), { tone: "warning", sticky: true });
        return [];
      }
    })
  );
  return { text, files: files.flat() };
}
async function moveTo(sessionId, typed, draft) {
  const recalled = draft ? await download(draft) : EMPTY;
  try {
    await openSession(sessionId);
    const present = readComposer(sessionId);
    const text = join(join(recalled.text, present.text), typed.text);
    const files = [...recalled.files, ...typed.files].filter((file) => !present.files.includes(file));
    writeComposer(sessionId, { text, files });
    if (draft) refilled.set(sessionId, recalled);
  } catch (failure) {
    const text = join(recalled.text, typed.text);
    const action = text ? { label: t("copyDraft"), run: () => (0, import_dsh_client_ui_primitives3.writeClipboard)(text) } : void 0;
    toast(t("notOpened", { cause: errorText(failure) }), { tone: "warning", sticky: true, action });
  }
}

// src/recall/plan/PlanDialog.tsx
var import_dsh_client_ui_primitives5 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react14 = require("react");

// src/recall/plan/Blockers.tsx
var import_dsh_client_ui_primitives4 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react10 = require("react");
var import_jsx_runtime7 = require("react/jsx-runtime");
function Blockers({ sessionId, blockers, onChange }) {
  const [stopping, setStopping] = (0, import_react10.useState)(false);
  const sessions = () => sessionList().getSnapshot().byId;
  (0, import_react10.useEffect)(() => {
    const running = () => blockers.filter((blocker) => blocker.sessionId && sessions()[blocker.sessionId]?.running).length;
    let before = running();
    return sessionList().subscribe(() => {
      if (running() < before) onChange();
      before = running();
    });
  }, [blockers]);
  async function stop() {
    setStopping(true);
    await call("recall/stop", { sessionId }).catch(toastError);
    setStopping(false);
    onChange();
  }
  function name2({ kind, label, sessionId: owner }) {
    if (kind !== "turn") return label;
    return owner === sessionId ? t("thisConversation") : sessions()[owner]?.displayTitle ?? label;
  }
  const stoppable = blockers.filter((blocker) => blocker.stoppable).length;
  const action = /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives4.Button, { variant: "outline", size: "sm", disabled: stopping, icon: stopping ? /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Spinner, {}) : void 0, onClick: stoppable ? stop : onChange, children: stoppable ? t("stop", { count: stoppable }) : t("checkAgain") });
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(Banner, { tone: "warning", action, children: [
    t("busy"),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("ul", { children: blockers.map((blocker, index) => /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("li", { children: t(`blocker.${blocker.kind}`, { name: name2(blocker) }) }, index)) })
  ] });
}

// src/recall/plan/Files.tsx
var import_react11 = require("react");

// src/recall/plan/Path.tsx
var import_jsx_runtime8 = require("react/jsx-runtime");
var visible = (text) => text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (hidden) => `\\u${hidden.charCodeAt(0).toString(16).padStart(4, "0")}`);
function Path({ path, folder }) {
  const shown = visible(path) + (folder && !path.endsWith("/") ? "/" : "");
  const cut = shown.lastIndexOf("/", shown.length - 2) + 1;
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("span", { className: "tb-path", title: shown, children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { children: shown.slice(0, cut) }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { children: shown.slice(cut) })
  ] });
}

// src/recall/plan/RowView.tsx
var import_jsx_runtime9 = require("react/jsx-runtime");
var LONGEST_LINE = 2e3;
function Opener({ row, choosing, box, children }) {
  function onKeyDown({ key }) {
    if (key === "ArrowRight" || key === "ArrowLeft") choosing.setOpen(row.key, key === "ArrowRight");
  }
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("div", { className: `tb-row tb-row-${row.type}`, onKeyDown, children: [
    box,
    /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("button", { type: "button", "aria-expanded": row.open, onClick: () => choosing.setOpen(row.key, !row.open), children: [
      children,
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Icon, { name: row.open ? "ChevronDown" : "ChevronRight", size: 12 })
    ] })
  ] });
}
function Box({ label, paths, choosing }) {
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Checkbox, { label, checked: choosing.tick(paths), onChange: (on) => choosing.choosePaths(paths, on) });
}
function FileRow({ row, choosing }) {
  const { change, diff } = row;
  const ticked = choosing.tick([change.path]);
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)(Opener, { row, choosing, box: /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Box, { label: change.path, paths: [change.path], choosing }), children: [
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Path, { path: change.path, folder: change.kind === "folder" }),
    choosing.attributed && change.by !== "agent" && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-tag", children: t(`by.${change.by}`) }),
    ticked && change.merged && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-tag", children: t("merged") }),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-grow" }),
    diff?.kind === "text" && /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("span", { className: "tb-line-counts", children: [
      /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("span", { "data-action": "restore", children: [
        "+",
        diff.added
      ] }),
      " ",
      /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("span", { "data-action": "delete", children: [
        "−",
        diff.removed
      ] })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-row-note", "data-action": ticked ? change.action : void 0, children: ticked ? t(`action.${change.action}`) : t("leftAlone") })
  ] });
}
function HunkRow({ row: { change, hunk, all, line }, choosing }) {
  const { path } = change;
  function choose(on) {
    const ids = all.map(({ id }) => id).filter((id) => id === hunk.id ? on : choosing.isHunkTicked(path, id));
    choosing.chooseHunks(path, ids, all.length);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("div", { className: "tb-diff tb-diff-head", children: [
    all.length > 1 && choosing.hasHunksToChoose(change) ? /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Checkbox, { label: t("hunkOf", { path, line }), checked: choosing.isHunkTicked(path, hunk.id), onChange: choose, children: t("hunk", { line }) }) : /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { children: t("hunk", { line }) }),
    hunk === all[0] && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { children: t("legend") })
  ] });
}
function Content({ row, choosing }) {
  switch (row.type) {
    case "section":
      return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)(Opener, { row, choosing, children: [
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-clip tb-grow", children: row.title }),
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-row-note", children: row.count.toLocaleString() })
      ] });
    case "folder":
      return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)(Opener, { row, choosing, box: /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Box, { label: row.path, paths: row.paths, choosing }), children: [
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Icon, { name: "FolderOpen", size: 14 }),
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Path, { path: row.path }),
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-grow" }),
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-row-note", children: t("fileCount", { count: row.paths.length }) })
      ] });
    case "file":
      return /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(FileRow, { row, choosing });
    case "uncovered": {
      const { path, reason, pickable } = row.item;
      return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("div", { className: "tb-row tb-row-uncovered", children: [
        pickable ? /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Box, { label: path, paths: [path], choosing }) : /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-no-box" }),
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Path, { path }),
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-grow" }),
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "tb-row-note", children: t(`reason.${reason}`) })
      ] });
    }
    case "summary":
      return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("div", { className: "tb-diff tb-diff-summary", children: [
        row.text === void 0 && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Spinner, {}),
        row.text ?? common("loading")
      ] });
    case "hunk":
      return /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(HunkRow, { row, choosing });
    case "line":
      return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("div", { className: "tb-diff tb-diff-line", "data-sign": row.sign, "data-chosen": choosing.isHunkTicked(row.path, row.hunkId), children: [
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { "aria-hidden": true, children: row.number }),
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { children: row.sign.replace("-", "−") }),
        /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("code", { children: row.text.length > LONGEST_LINE ? `${row.text.slice(0, LONGEST_LINE)}…` : row.text })
      ] });
  }
}
function RowView({ row, choosing }) {
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("div", { style: { "--tb-depth": Math.min(row.depth, 6) }, children: /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Content, { row, choosing }) });
}

// src/recall/plan/rows.ts
var FEWEST_FOR_A_FOLDER = 2;
var MOST_IN_AN_OPEN_FOLDER = 200;
var ROUTINE = ["repository", "excluded"];
var fileKey = (path) => `file:${path}`;
var byPath = (one, other) => one.path < other.path ? -1 : 1;
var octal = ({ mode }) => (mode & 4095).toString(8);
function describe(side) {
  if (!side) return t("absent");
  if (side.kind === "folder") return t("aFolder");
  return side.target ?? formatBytes(side.bytes);
}
function* diffRows(change, depth, { diff, error }) {
  const { path } = change;
  if (!diff) return yield { type: "summary", key: `summary:${path}`, depth, text: error };
  const { kind, before, after, hunks } = diff;
  const modeChanged = before && after && before.kind === after.kind && octal(before) !== octal(after);
  if (modeChanged) {
    yield { type: "summary", key: `mode:${path}`, depth, text: t("diff.mode", { before: octal(before), after: octal(after) }) };
  }
  if (hunks.length === 0 && kind !== "mode" && !(kind === "folder" && modeChanged)) {
    yield { type: "summary", key: `summary:${path}`, depth, text: t(`diff.${kind}`, { before: describe(before), after: describe(after) }) };
  }
  for (const hunk of hunks) {
    let number = Math.max(hunk.oldStart, 1);
    const line = number + hunk.lines.findIndex((text) => text[0] !== " ");
    yield { type: "hunk", key: `hunk:${hunk.id}:${path}`, depth, change, hunk, all: hunks, line };
    for (const [index, text] of hunk.lines.entries()) {
      const sign = text[0];
      const key = `line:${hunk.id}:${index}:${path}`;
      yield { type: "line", key, depth, path, hunkId: hunk.id, sign, text: text.slice(1), number: sign === "+" ? void 0 : number++ };
    }
  }
}
function* treeRows(layout, section2, changes, prefix = "", depth = 0) {
  for (let start = 0, end = 1; start < changes.length; start = end++) {
    const change = changes[start];
    const folder = change.path.slice(0, change.path.indexOf("/", prefix.length) + 1);
    while (folder && changes[end]?.path.startsWith(folder)) end++;
    if (end - start < FEWEST_FOR_A_FOLDER) {
      const key2 = fileKey(change.path);
      const loaded = layout.diffs.get(change.path) ?? {};
      const open3 = layout.opened.get(key2) ?? false;
      yield { type: "file", key: key2, depth, change, diff: loaded.diff, open: open3 };
      if (open3) yield* diffRows(change, depth, loaded);
      continue;
    }
    const inside = changes.slice(start, end);
    const path = commonFolder(change.path, inside.at(-1).path);
    const key = `folder:${section2}:${path}`;
    const open2 = layout.opened.get(key) ?? (inside.length <= MOST_IN_AN_OPEN_FOLDER || inside.length === changes.length);
    yield { type: "folder", key, depth, path, paths: inside.map((item) => item.path), open: open2 };
    if (open2) yield* treeRows(layout, section2, inside, path, depth + 1);
  }
}
function commonFolder(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return one.slice(0, one.lastIndexOf("/", length - 1) + 1);
}
function* section(layout, name2, count, rows, startsOpen = true) {
  if (count === 0) return;
  const key = `section:${name2}`;
  const open2 = layout.opened.get(key) ?? startsOpen;
  yield { type: "section", key, depth: 0, title: t(`section.${name2}`), count, open: open2 };
  if (open2) yield* rows;
}
function* layOut(layout) {
  const changes = layout.changes.toSorted(byPath);
  const others = layout.attributed ? changes.filter(({ by }) => by !== "agent") : [];
  if (others.length === 0) yield* treeRows(layout, "agent", changes);
  else {
    const own = changes.filter(({ by }) => by === "agent");
    yield* section(layout, "others", others.length, treeRows(layout, "others", others));
    yield* section(layout, "agent", own.length, treeRows(layout, "agent", own));
  }
  const rank = ({ pickable, reason }) => pickable ? 0 : ROUTINE.includes(reason) ? 2 : 1;
  const uncovered = layout.uncovered.toSorted((one, other) => rank(one) - rank(other) || byPath(one, other));
  const rows = uncovered.map((item) => ({ type: "uncovered", key: `uncovered:${item.path}`, depth: 0, item }));
  yield* section(layout, "uncovered", rows.length, rows, uncovered.some((item) => rank(item) < 2));
}

// src/recall/plan/selection.ts
var EVERYTHING = { off: /* @__PURE__ */ new Set(), picked: /* @__PURE__ */ new Set(), hunks: /* @__PURE__ */ new Map() };
function withPaths(selection, whole, paths, ticked) {
  const pickable = new Set(whole.uncovered.filter((item) => item.pickable).map(({ path }) => path));
  const next = { off: new Set(selection.off), picked: new Set(selection.picked), hunks: new Map(selection.hunks) };
  for (const path of paths) {
    next.hunks.delete(path);
    if (pickable.has(path)) next.picked[ticked ? "add" : "delete"](path);
    else next.off[ticked ? "delete" : "add"](path);
  }
  return next;
}
function withHunks(selection, whole, path, ticked, total) {
  const next = withPaths(selection, whole, [path], ticked.length > 0);
  const some = ticked.length > 0 && ticked.length < total;
  return some ? { ...next, hunks: new Map(next.hunks).set(path, ticked) } : next;
}
function withoutHunks({ off, picked, hunks }) {
  return { off: /* @__PURE__ */ new Set([...off, ...hunks.keys()]), picked, hunks: /* @__PURE__ */ new Map() };
}
function chosenPaths({ off, picked }, whole) {
  const changes = whole.changes.filter(({ path }) => !off.has(path));
  const picks = whole.uncovered.filter(({ path, pickable }) => pickable && picked.has(path));
  return [...changes, ...picks].map(({ path }) => path);
}
function narrowing(selection, whole) {
  const chosen = chosenPaths(selection, whole);
  const isWhole = chosen.length === whole.changes.length && whole.changes.every(({ path }) => !selection.off.has(path));
  if (isWhole && selection.hunks.size === 0) return void 0;
  const paths = chosen.filter((path) => !selection.hunks.has(path));
  return {
    paths: paths.length > 0 ? paths : void 0,
    hunks: selection.hunks.size > 0 ? Object.fromEntries(selection.hunks) : void 0
  };
}

// src/recall/plan/Files.tsx
var import_jsx_runtime10 = require("react/jsx-runtime");
var ACTIONS = ["modify", "restore", "delete"];
var keyed = (...lists) => new Map(lists.flat().map((item) => [item.path, item]));
function useDiffs(whole, plan, paths) {
  const cache = (0, import_react11.useMemo)(() => /* @__PURE__ */ new Map(), [whole]);
  const [arrived, setArrived] = (0, import_react11.useState)(0);
  (0, import_react11.useEffect)(() => {
    for (const path of paths) {
      const source = [whole, plan].find((candidate) => candidate?.changes.some((change) => change.path === path));
      if (cache.has(path) || !source) continue;
      cache.set(path, {});
      call("recall/diff", { planId: source.planId, path }).then((diff) => ({ diff }), (failure) => ({ error: errorText(failure) })).then((loaded) => {
        cache.set(path, loaded);
        setArrived((count) => count + 1);
      });
    }
  }, [cache, plan, paths]);
  return (0, import_react11.useMemo)(() => new Map(cache), [cache, arrived]);
}
function Files({ whole, plan, selection, select, attributed }) {
  const [opened, setOpened] = (0, import_react11.useState)(/* @__PURE__ */ new Map());
  const last = (0, import_react11.useRef)({ whole, plan: whole });
  if (plan || last.current.whole !== whole) last.current = { whole, plan: plan ?? whole };
  const shown = last.current.plan;
  const changes = (0, import_react11.useMemo)(() => keyed(whole.changes, shown.changes), [whole, shown]);
  const ticked = (0, import_react11.useMemo)(() => new Set(plan?.changes.map(({ path }) => path) ?? chosenPaths(selection, whole)), [whole, plan, selection]);
  const openPaths = (0, import_react11.useMemo)(() => [...changes.keys()].filter((path) => opened.get(fileKey(path))), [changes, opened]);
  const diffs = useDiffs(whole, plan, openPaths);
  const locale = useLocale();
  const rows = (0, import_react11.useMemo)(() => {
    const uncovered = [...keyed(whole.uncovered, shown.uncovered).values()].filter(({ path }) => !changes.has(path));
    return [...layOut({ changes: [...changes.values()], uncovered, attributed, opened, diffs })];
  }, [changes, attributed, opened, diffs, locale]);
  const choosing = {
    attributed,
    tick(paths) {
      const chosen = paths.filter((path) => ticked.has(path));
      if (chosen.length === 0) return false;
      return chosen.length < paths.length || chosen.some((path) => selection.hunks.has(path)) ? "mixed" : true;
    },
    isHunkTicked: (path, id) => ticked.has(path) && (selection.hunks.get(path)?.includes(id) ?? true),
    hasHunksToChoose: ({ path, action }) => action === "modify" && !selection.picked.has(path),
    choosePaths: (paths, on) => select(withPaths(selection, whole, paths, on)),
    chooseHunks: (path, ids, total) => select(withHunks(selection, whole, path, ids, total)),
    setOpen: (key, open2) => setOpened(new Map(opened).set(key, open2))
  };
  const all = [...changes.keys()];
  const counts = ACTIONS.map((action) => ({ action, count: all.filter((path) => ticked.has(path) && changes.get(path).action === action).length }));
  return /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)(import_jsx_runtime10.Fragment, { children: [
    plan?.changes.some(({ path }) => selection.off.has(path)) && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Banner, { tone: "info", children: t("completed") }),
    /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("div", { className: "tb-files", children: [
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("div", { className: "tb-files-head", children: all.length === 0 ? t("nothingChanged") : /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)(import_jsx_runtime10.Fragment, { children: [
        /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Checkbox, { label: t("allFiles"), checked: choosing.tick(all), onChange: (on) => choosing.choosePaths(all, on) }),
        ticked.size === 0 && t("noneChosen"),
        counts.map(({ action, count }) => count > 0 && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { "data-action": action, children: t(`count.${action}`, { count }) }, action))
      ] }) }),
      rows.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(WindowedList, { label: t("files"), items: rows, itemKey: ({ key }) => key, rowHeight: 30, children: (row) => /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(RowView, { row, choosing }) })
    ] })
  ] });
}

// src/recall/plan/Progress.tsx
var import_react12 = require("react");
var import_jsx_runtime11 = require("react/jsx-runtime");
function Progress({ sessionId, label }) {
  const [step, setStep] = (0, import_react12.useState)();
  useEvent("progress", (reported) => {
    if (reported.workspace === sessionList().getSnapshot().byId[sessionId]?.cwd) setStep(reported);
  });
  return /* @__PURE__ */ (0, import_jsx_runtime11.jsxs)(import_jsx_runtime11.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(Spinner, {}),
    label,
    " ",
    !!step?.total && t("progress", { done: step.done, total: step.total })
  ] });
}

// src/recall/plan/usePlan.ts
var import_react13 = require("react");
function usePreview(request) {
  const [previewed, setPreviewed] = (0, import_react13.useState)();
  (0, import_react13.useEffect)(() => {
    if (!request) return;
    const superseded = new AbortController();
    call("recall/preview", request, superseded.signal).then((plan) => ({ plan }), (failure) => ({ failure })).then((answer) => superseded.signal.aborted || setPreviewed({ request, ...answer }));
    return () => superseded.abort();
  }, [request]);
  return previewed;
}
function usePlan({ purpose, sessionId, target, text }) {
  const [scope, setScope] = (0, import_react13.useState)("checkpointId" in target ? "files" : void 0);
  const [keepOthers, setKeepOthers] = (0, import_react13.useState)(false);
  const [selection, setSelection] = (0, import_react13.useState)(EVERYTHING);
  const [round, setRound] = (0, import_react13.useState)(0);
  const [noCheckpoint, setNoCheckpoint] = (0, import_react13.useState)();
  const [others, setOthers] = (0, import_react13.useState)([]);
  const wholeRequest = (0, import_react13.useMemo)(
    () => ({ sessionId, ...target, scope, keepOthers: keepOthers || void 0, edit: purpose === "edit" ? text : void 0 }),
    [scope, keepOthers, round]
  );
  const wholeAnswer = usePreview(wholeRequest);
  const wholeIsCurrent = wholeAnswer?.request === wholeRequest;
  const whole = wholeAnswer?.plan;
  const narrowed = (0, import_react13.useMemo)(() => {
    const fields = whole && wholeIsCurrent && whole.scope !== "conversation" && narrowing(selection, whole);
    if (!fields) return void 0;
    if (fields.paths || fields.hunks) return { request: { ...wholeRequest, ...fields } };
    return { request: whole.scope === "both" ? { ...wholeRequest, scope: "conversation" } : void 0 };
  }, [whole, wholeIsCurrent, selection]);
  const narrowAnswer = usePreview(narrowed?.request);
  const awaited = narrowed ? narrowed.request : wholeRequest;
  const answer = [wholeAnswer, narrowAnswer].find((candidate) => awaited && candidate?.request === awaited);
  const fallsBack = errorCode(answer?.failure) === "no-checkpoint" && "messageId" in target && scope !== "conversation";
  (0, import_react13.useEffect)(() => {
    if (!fallsBack) return;
    setNoCheckpoint(errorText(answer.failure));
    setScope("conversation");
  }, [fallsBack]);
  (0, import_react13.useEffect)(() => {
    if (whole && wholeIsCurrent && !keepOthers) setOthers(whole.changes.filter(({ by }) => by !== "agent"));
  }, [whole, wholeIsCurrent]);
  function previewAgain() {
    setSelection(withoutHunks);
    setRound((count) => count + 1);
  }
  return {
    /** Everything that could go back. While a new one is on its way, the one before. */
    whole,
    /** What confirming applies. Undefined unless it answers the present choices. */
    plan: answer?.plan,
    waiting: awaited !== void 0 && !answer || fallsBack,
    error: answer?.failure && !fallsBack ? errorText(answer.failure) : void 0,
    noCheckpoint,
    others,
    scope: scope ?? whole?.scope ?? "both",
    keepOthers,
    selection,
    setScope(next) {
      setScope(next);
      previewAgain();
    },
    setKeepOthers(next) {
      setKeepOthers(next);
      previewAgain();
    },
    /** Ticks refer to the plan on show, so they wait while it is being replaced. */
    select: (next) => wholeIsCurrent && setSelection(next),
    previewAgain
  };
}

// src/recall/plan/PlanDialog.tsx
var import_jsx_runtime12 = require("react/jsx-runtime");
var SCOPES = {
  message: ["both", "files", "conversation"],
  edit: ["both", "conversation"],
  checkpoint: [],
  version: [],
  undo: []
};
function effect({ purpose }, scope) {
  if (purpose === "version") return t("effect.version");
  return t(purpose === "undo" && scope === "both" ? "effect.undo" : `effect.${scope}`);
}
function PlanDialog({ question, apply: apply2, close }) {
  const { purpose, sessionId, text } = question;
  const state = usePlan(question);
  const { whole, plan, scope, others, noCheckpoint, waiting } = state;
  const [applying, setApplying] = (0, import_react14.useState)(false);
  const [acknowledged, setAcknowledged] = (0, import_react14.useState)(false);
  const [renewed, setRenewed] = (0, import_react14.useState)(question.stale ? "stale" : void 0);
  const [refusal, setRefusal] = (0, import_react14.useState)();
  const confirmId = (0, import_react14.useId)();
  const open2 = (0, import_react14.useRef)(true);
  (0, import_react14.useEffect)(() => () => void (open2.current = false), []);
  const { warnings = [], blockers = [] } = plan ?? whole ?? {};
  const replaced = warnings.find(({ code }) => code === "workspace-replaced");
  const idle = plan?.scope === "files" && plan.changes.length === 0;
  const confirmable = plan !== void 0 && !idle && !applying && (!replaced || acknowledged);
  const asksAboutOthers = others.length > 0 && scope !== "conversation" && purpose !== "undo" && purpose !== "version";
  (0, import_react14.useEffect)(() => {
    if (confirmable && document.activeElement?.matches("body, .tb-dialog, [data-modal-autofocus]")) {
      document.getElementById(confirmId)?.focus();
    }
  }, [confirmable]);
  async function confirm() {
    if (!confirmable) return;
    setApplying(true);
    setRenewed(void 0);
    setRefusal(void 0);
    try {
      await apply2(plan.planId);
    } catch (failure) {
      if (!open2.current) return toastError(failure);
      const code = errorCode(failure);
      if (code === "stale") setRenewed("stale");
      else if (code === "not-found") setRenewed("expired");
      else setRefusal(errorText(failure));
      setAcknowledged(false);
      setApplying(false);
      state.previewAgain();
    }
  }
  function previewAgain() {
    setRefusal(void 0);
    state.previewAgain();
  }
  const footer = /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)(import_jsx_runtime12.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-plan-status tb-grow", role: "status", children: applying || waiting ? /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Progress, { sessionId, label: t(applying ? "applying" : "planning") }, String(applying)) : plan && !idle && purpose !== "undo" && t("undoable") }),
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(import_dsh_client_ui_primitives5.Button, { variant: "outline", onClick: close, children: common(applying ? "close" : "cancel") }),
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(import_dsh_client_ui_primitives5.Button, { id: confirmId, variant: "primary", disabled: !confirmable, onClick: confirm, children: purpose === "undo" ? common("undo") : t("recall") })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Dialog, { title: t(`title.${purpose}`), size: "medium", onClose: close, onEnter: confirm, footer, children: /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("fieldset", { className: "tb-plan", disabled: applying, "aria-busy": waiting, tabIndex: -1, "data-modal-autofocus": true, children: [
    text && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("blockquote", { title: text.slice(0, 1e3), children: text.slice(0, 400) }),
    SCOPES[purpose].length > 0 && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(
      Segmented,
      {
        label: t("scope"),
        value: scope,
        onChange: state.setScope,
        options: SCOPES[purpose].map((value) => ({
          value,
          label: t(`scope.${value}`),
          disabled: noCheckpoint !== void 0 && value !== "conversation"
        }))
      }
    ),
    noCheckpoint && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Banner, { tone: "info", children: noCheckpoint }),
    renewed && !state.error && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Banner, { tone: "warning", children: t(renewed) }),
    refusal && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Banner, { tone: "error", children: refusal }),
    state.error && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(
      Banner,
      {
        tone: "error",
        action: /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("button", { type: "button", className: "tb-link", onClick: previewAgain, children: common("retry") }),
        children: state.error
      }
    ),
    blockers.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Blockers, { sessionId, blockers, onChange: previewAgain }),
    warnings.filter(({ code }) => code !== "busy" || blockers.length === 0).map((warning) => /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)(Banner, { tone: warning === replaced ? "error" : "warning", children: [
      noticeText(warning),
      warning === replaced && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Checkbox, { checked: acknowledged, onChange: setAcknowledged, children: t("acknowledge") })
    ] }, warning.message)),
    asksAboutOthers && /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)(Banner, { tone: "warning", children: [
      t(others.some(({ by }) => by === "unknown") ? "othersUnsure" : "others", { count: others.length }),
      /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Checkbox, { checked: state.keepOthers, onChange: state.setKeepOthers, children: t("keepOthers") })
    ] }),
    whole && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("p", { className: "tb-plan-effect", children: effect(question, plan?.scope ?? scope) }),
    whole && whole.scope !== "conversation" && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Files, { whole, plan, selection: state.selection, select: state.select, attributed: asksAboutOthers })
  ] }) });
}

// src/recall/actions.tsx
var import_jsx_runtime13 = require("react/jsx-runtime");
var LATEST = "recall";
function warn(warnings) {
  for (const warning of warnings) toast(noticeText(warning), { tone: "warning", sticky: true });
}
async function perform(sessionId, op, request) {
  const typed = typedIn(sessionId);
  const outcome = await call(op, request);
  closeDialogs();
  if (outcome.sessionId !== sessionId) await moveTo(outcome.sessionId, typed, outcome.draft);
  refetch();
  warn(outcome.warnings);
  return outcome;
}
function report(headline, { changed }, action) {
  const text = `${headline} ${changed > 0 ? t("wentBack", { count: changed }) : ""}`.trim();
  toast(text || t("nothingChanged"), { key: LATEST, action });
}
async function undo({ sessionId, operationId }) {
  try {
    report(t("undone"), await perform(sessionId, "recall/undo", { operationId }));
  } catch (failure) {
    const code = errorCode(failure);
    if (code !== "stale" && code !== "busy") throw failure;
    ask({ purpose: "undo", sessionId, target: { operationId }, stale: code === "stale" });
  }
}
function ask(question, onApplied) {
  async function apply2(planId) {
    const outcome = await perform(question.sessionId, "recall/apply", { planId });
    onApplied?.();
    if (question.purpose === "undo") return report(t("undone"), outcome);
    const forked = outcome.sessionId !== question.sessionId;
    const headline = forked ? t(question.purpose === "edit" ? "replaced" : "recalled") : "";
    report(headline, outcome, { label: common("undo"), run: () => undo(outcome) });
  }
  showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(PlanDialog, { question, apply: apply2, close }));
}
async function switchVersion(sessionId, { sessionIds }, index) {
  const typed = typedIn(sessionId);
  const shown = await call("versions/switch", {
    sessionId,
    toSessionId: sessionIds[index]
  });
  closeDialogs();
  await moveTo(shown.sessionId, typed, null);
  refetch();
  warn(shown.warnings);
  const { checkpointId } = shown;
  const bring = checkpointId && (() => ask({ purpose: "version", sessionId: shown.sessionId, target: { checkpointId } }));
  toast(t("switched", { number: index + 1, count: sessionIds.length }), {
    key: LATEST,
    action: bring ? { label: t("bringFiles"), run: bring } : void 0
  });
}

// src/recall/commands.ts
function open({ sessionId, messageId, operationId }) {
  if (messageId) ask({ purpose: "message", sessionId, target: { messageId } });
  else if (operationId) ask({ purpose: "undo", sessionId, target: { operationId } });
}
async function openWithoutEvent(sessionId, command) {
  if (command === "recall") {
    const { items } = await call("history/list", { sessionId });
    open({ sessionId, messageId: items.findLast(({ kind }) => kind === "message")?.messageId });
  } else if (command === "undo-recall") {
    const { items } = await call("operations/list", { sessionId });
    open({ sessionId, operationId: items.findLast(({ kind, undone }) => kind === "recall" && !undone)?.id });
  } else if (command === "checkpoint") refetch();
}
function followCommands() {
  whileLoaded(
    () => onEvent("recall.requested", (request) => {
      if (!document.hidden && request.sessionId === currentSession()) open(request);
    })
  );
  whileLoaded(
    () => onCommand((sessionId, command) => {
      if (!isConnected()) openWithoutEvent(sessionId, command).catch(toastError);
    })
  );
}

// src/recall/History.tsx
var import_dsh_client_ui_primitives6 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react15 = require("react");

// src/recall/offered.ts
function useOffered(sessionId) {
  return useReady() && sessionList().getSnapshot().byId[sessionId]?.origin !== "subagent";
}

// src/recall/RecallIcon.tsx
var import_jsx_runtime14 = require("react/jsx-runtime");
function RecallIcon() {
  return /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("svg", { width: 16, height: 16, viewBox: "0 0 16 16", fill: "none", stroke: "currentColor", strokeWidth: iconStroke, "aria-hidden": true, children: /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("path", { d: "M5.5 2 2 5.5 5.5 9M2 5.5h8a4.25 4.25 0 0 1 0 8.5H5", strokeLinecap: "round", strokeLinejoin: "round" }) });
}

// src/recall/History.tsx
var import_jsx_runtime15 = require("react/jsx-runtime");
var NEWS = ["checkpoint.pending", "checkpoint.ready", "checkpoint.failed", "checkpoints.changed", "recall.completed"];
function wayBack(sessionId, item, undoable) {
  const { kind, messageId, checkpointId, operationId, text } = item;
  if (kind === "message" && messageId) return { purpose: "message", sessionId, target: { messageId }, text };
  if (undoable && operationId) return { purpose: "undo", sessionId, target: { operationId }, text };
  if (checkpointId && item.state !== "failed") return { purpose: "checkpoint", sessionId, target: { checkpointId }, text };
}
function Entry({ item: { kind, text, time, state, changed, changes }, question, open: open2, toggle }) {
  const icon = kind === "message" ? /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Icon, { name: "User" }) : kind === "named" ? /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Icon, { name: "Check" }) : /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(RecallIcon, {});
  return /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("div", { className: "tb-entry", children: [
    /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("span", { className: "tb-entry-icon", children: icon }),
    /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("div", { className: "tb-grow", children: [
      /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("div", { className: "tb-clip", title: text, children: text || t(`kind.${kind}`) }),
      /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("div", { className: "tb-entry-facts", children: [
        text && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("span", { children: t(`kind.${kind}`) }),
        /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("span", { children: formatTime(time) }),
        state === "pending" && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("span", { children: t("pending") }),
        state === "failed" && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("span", { className: "tb-failed", children: t("noCheckpoint") }),
        !!changed && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("button", { type: "button", className: "tb-link", "aria-expanded": open2, onClick: toggle, children: t("filesChanged", { count: changed }) })
      ] }),
      open2 && /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("ul", { className: "tb-entry-changes", children: [
        changes.map(({ path, action }) => /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("li", { children: [
          /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Path, { path }),
          /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("span", { "data-action": action, children: t(`did.${action}`) })
        ] }, path)),
        changed > changes.length && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("li", { className: "tb-muted", children: t("more", { count: changed - changes.length }) })
      ] })
    ] }),
    question && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(import_dsh_client_ui_primitives6.Button, { variant: "outline", size: "sm", onClick: () => ask(question), children: t(question.purpose === "undo" ? "undoAsk" : "goBack") })
  ] });
}
function NewCheckpoint({ sessionId }) {
  const [label, setLabel] = (0, import_react15.useState)("");
  const [saving, setSaving] = (0, import_react15.useState)(false);
  const [error, setError] = (0, import_react15.useState)();
  async function save() {
    setSaving(true);
    setError(void 0);
    try {
      await call("checkpoints/create", { sessionId, label: label.trim() });
      setLabel("");
    } catch (failure) {
      setError(errorText(failure));
    }
    setSaving(false);
    refetch();
  }
  return /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)(import_jsx_runtime15.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)(
      "form",
      {
        className: "tb-new-checkpoint",
        onSubmit: (event) => {
          event.preventDefault();
          void save();
        },
        children: [
          /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(
            import_dsh_client_ui_primitives6.Input,
            {
              className: "tb-grow",
              "data-modal-autofocus": true,
              "aria-label": t("checkpointName"),
              placeholder: t("checkpointName"),
              maxLength: 200,
              value: label,
              onChange: (event) => setLabel(event.target.value)
            }
          ),
          /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(import_dsh_client_ui_primitives6.Button, { type: "submit", variant: "outline", disabled: saving || label.trim() === "", icon: saving ? /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Spinner, {}) : void 0, children: t("saveCheckpoint") })
        ]
      }
    ),
    error && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Banner, { tone: "error", children: error })
  ] });
}
function History({ sessionId, close }) {
  const { data, error } = useQuery("history/list", { sessionId }, NEWS);
  const operations = useQuery("operations/list", { sessionId }, ["recall.completed"]).data?.items;
  const [opened, setOpened] = (0, import_react15.useState)();
  const items = (0, import_react15.useMemo)(() => data?.items.toReversed(), [data]);
  const undoable = (item) => !!operations?.some(({ id, kind, undone }) => id === item.operationId && kind === "recall" && !undone);
  return /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)(Dialog, { title: t("history"), size: "medium", onClose: close, children: [
    /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(NewCheckpoint, { sessionId }),
    error && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Banner, { tone: "error", children: error }),
    items?.length ? /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(WindowedList, { label: t("history"), className: "tb-history", items, itemKey: ({ id }) => id, rowHeight: 56, children: (item) => /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(
      Entry,
      {
        item,
        question: wayBack(sessionId, item, undoable(item)),
        open: opened === item.id,
        toggle: () => setOpened(opened === item.id ? void 0 : item.id)
      }
    ) }) : !error && /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("div", { className: "tb-empty", children: items ? t("noHistory") : common("loading") })
  ] });
}
function HistoryButton({ sessionId }) {
  if (!useOffered(sessionId)) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(IconButton, { label: t("history"), onClick: () => showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(History, { sessionId, close })), children: /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Icon, { name: "Clock" }) });
}

// src/recall/Message.tsx
var import_dsh_client_ui_primitives8 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react18 = require("react");
var import_react_dom2 = require("react-dom");

// src/recall/Editor.tsx
var import_dsh_client_ui_primitives7 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react16 = require("react");
var import_jsx_runtime16 = require("react/jsx-runtime");
function Editor({ text, attachments, onCancel, onSubmit }) {
  const area = (0, import_react16.useRef)(null);
  const [edited, setEdited] = (0, import_react16.useState)(text);
  const empty = edited.trim() === "" && attachments === 0;
  (0, import_react16.useEffect)(() => {
    area.current.focus();
    area.current.setSelectionRange(text.length, text.length);
  }, []);
  function onKeyDown(event) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") {
      event.stopPropagation();
      onCancel();
    } else if (event.key === "Enter" && !event.shiftKey && event.target === area.current) {
      event.preventDefault();
      if (!empty) onSubmit(edited);
    }
  }
  return /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)("div", { className: "tb-editor", onKeyDown, children: [
    /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("textarea", { ref: area, "aria-label": t("editedText"), value: edited, onChange: (event) => setEdited(event.target.value) }),
    /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)("div", { children: [
      attachments > 0 && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Icon, { name: "Paperclip", size: 14 }),
      /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("span", { className: "tb-grow", children: attachments > 0 && t("keptAttachments", { count: attachments }) }),
      /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(import_dsh_client_ui_primitives7.Button, { variant: "outline", size: "sm", onClick: onCancel, children: common("cancel") }),
      /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(import_dsh_client_ui_primitives7.Button, { variant: "primary", size: "sm", disabled: empty, onClick: () => onSubmit(edited), children: t("review") })
    ] })
  ] });
}

// src/recall/Pager.tsx
var import_react17 = require("react");
var import_jsx_runtime17 = require("react/jsx-runtime");
function useVersions(sessionId) {
  return useQuery("versions/list", { sessionId }, ["recall.completed", "trash.changed"]).data?.items ?? [];
}
function Pager({ sessionId, versions }) {
  const [switching, setSwitching] = (0, import_react17.useState)(false);
  const { current, sessionIds } = versions;
  function go(index) {
    setSwitching(true);
    switchVersion(sessionId, versions, index).catch(toastError).finally(() => setSwitching(false));
  }
  return /* @__PURE__ */ (0, import_jsx_runtime17.jsxs)("span", { className: "tb-pager", role: "group", "aria-label": t("versions"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(IconButton, { label: t("previousVersion"), disabled: switching || current === 0, onClick: () => go(current - 1), children: /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(Icon, { name: "ChevronLeft", size: 14 }) }),
    current + 1,
    "/",
    sessionIds.length,
    /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(IconButton, { label: t("nextVersion"), disabled: switching || current === sessionIds.length - 1, onClick: () => go(current + 1), children: /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(Icon, { name: "ChevronRight", size: 14 }) })
  ] });
}
function MessagePager({ sessionId, messageId }) {
  const all = useVersions(sessionId);
  (0, import_react17.useEffect)(() => {
    if (all.some((versions2) => versions2.messageId === null)) refetch();
  }, [messageId]);
  const versions = all.find((item) => item.messageId === messageId);
  return versions ? /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(Pager, { sessionId, versions }) : null;
}
function AboveComposer({ sessionId }) {
  const versions = useVersions(sessionId).find(({ messageId }) => messageId === null);
  if (!versions) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime17.jsxs)("div", { className: "tb-open-end", children: [
    t("versions"),
    /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(Pager, { sessionId, versions })
  ] });
}
function OpenEndPager({ sessionId }) {
  return useOffered(sessionId) ? /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(AboveComposer, { sessionId }) : null;
}

// src/recall/Message.tsx
var import_jsx_runtime18 = require("react/jsx-runtime");
function FailedCheckpoint({ sessionId, messageId }) {
  const { data } = useQuery("checkpoints/list", { sessionId }, ["checkpoint.failed"]);
  const checkpoint = data?.items.find((item) => item.messageId === messageId);
  if (checkpoint?.state !== "failed") return null;
  return /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(import_dsh_client_ui_primitives8.Tooltip, { label: checkpoint.reason ? noticeText(checkpoint.reason) : t("noCheckpoint"), side: "bottom", children: /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("span", { className: "tb-failed", role: "img", "aria-label": t("noCheckpoint"), tabIndex: 0, children: /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Icon, { name: "Warning", size: 14 }) }) });
}
function Message({ host: { sessionId, node }, children }) {
  const offered = useOffered(sessionId);
  const stock = (0, import_react18.useRef)(null);
  const [row, setRow] = (0, import_react18.useState)(null);
  const [editing, setEditing] = (0, import_react18.useState)(false);
  (0, import_react18.useLayoutEffect)(() => setRow(actionRow(stock.current)));
  const target = { messageId: node.id };
  const { content } = node.data;
  const text = content.map((block) => block.type === "text" ? block.text : "").join("");
  const className = row?.querySelector(":scope > button")?.className ?? "tb-icon-button";
  function stopEditing() {
    (0, import_react_dom2.flushSync)(() => setEditing(false));
    stock.current?.parentElement?.querySelector("[data-takeback=edit]")?.focus();
  }
  const controls = offered && /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)(import_jsx_runtime18.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(IconButton, { label: t("recall"), className, onClick: () => ask({ purpose: "message", sessionId, target, text }), children: /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(RecallIcon, {}) }),
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(IconButton, { label: t("edit"), className, "data-takeback": "edit", onClick: () => setEditing(true), children: /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Icon, { name: "Edit" }) }),
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(MessagePager, { sessionId, ...target }),
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(FailedCheckpoint, { sessionId, ...target })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)(import_jsx_runtime18.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("div", { ref: stock, style: { display: editing ? "none" : "contents" }, children }),
    editing && /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(
      Editor,
      {
        text,
        attachments: content.filter(({ type }) => type !== "text").length,
        onCancel: stopEditing,
        onSubmit: (edit) => ask({ purpose: "edit", sessionId, target, text: edit }, () => setEditing(false))
      }
    ),
    row ? (0, import_react_dom2.createPortal)(controls, row) : controls && /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("div", { className: "tb-own-actions", children: controls })
  ] });
}

// src/recall/plan/plan.css
var plan_default = ".tb-plan { display: flex; flex-direction: column; gap: 12px; min-width: 0; min-height: 0; margin: 0; padding: 0; border: 0; outline: 0; }\n.tb-plan blockquote {\n  display: -webkit-box; flex: none; margin: 0; padding-left: 12px; border-left: 2px solid var(--dsw-alias-border-l3); overflow: hidden;\n  color: var(--tb-secondary); overflow-wrap: anywhere; -webkit-box-orient: vertical; -webkit-line-clamp: 2;\n}\n.tb-plan .tb-banner ul { margin: 0; padding-left: 16px; }\n.tb-plan .tb-banner .tb-checkbox { justify-self: start; font-weight: 500; }\n.tb-plan-effect { color: var(--tb-secondary); font-size: 13px; }\n.tb-plan-status { display: flex; align-items: center; gap: 8px; color: var(--tb-muted); font-size: 13px; }\n/* Room for code, once there is some to read. */\n.tb-modal-medium[role]:has(.tb-diff-line, .tb-row-file [aria-expanded='true']) { width: min(820px, 100%); }\n\n.tb-files { display: flex; flex-direction: column; min-height: 0; overflow: hidden; border: 1px solid var(--tb-border); border-radius: var(--tb-radius); font-size: 13px; }\n.tb-files:has([role='listitem']:nth-child(4)) { min-height: 128px; }\n.tb-files-head { display: flex; flex: none; align-items: center; gap: 12px; height: 36px; padding: 0 12px; color: var(--tb-secondary); }\n.tb-files-head > .tb-checkbox { margin-right: -4px; }\n.tb-files > .tb-list { max-height: 420px; border-top: 1px solid var(--tb-border); }\n\n.tb-dialog [data-action='modify'], .tb-dialog [data-action='modified'] { color: var(--tb-accent); }\n.tb-dialog [data-action='restore'], .tb-dialog [data-action='added'] { color: var(--tb-good); }\n.tb-dialog [data-action='delete'], .tb-dialog [data-action='deleted'] { color: var(--tb-bad); }\n\n.tb-row { display: flex; align-items: center; gap: 8px; height: 30px; padding: 0 10px 0 calc(12px + var(--tb-depth) * 18px); }\n.tb-row:has(> button):hover { background: var(--tb-hover); }\n.tb-row > button {\n  display: flex; flex: 1; align-items: center; gap: 6px; min-width: 0; height: 100%; padding: 0; border: 0; outline: 0;\n  background: none; color: inherit; font: inherit; text-align: start; cursor: pointer;\n}\n.tb-row:has(> button:focus-visible) { outline: 2px solid var(--tb-accent); outline-offset: -2px; }\n.tb-row .tb-icon { color: var(--tb-muted); }\n.tb-row-note { flex: none; color: var(--tb-muted); font-size: 12px; }\n.tb-row-section { background: color-mix(in srgb, var(--tb-hover) 60%, transparent); color: var(--tb-secondary); font-size: 12px; }\n.tb-row-uncovered { padding-right: 28px; color: var(--tb-secondary); }\n.tb-no-box { flex: none; width: 15px; }\n.tb-line-counts { flex: none; margin-right: 6px; font: 12px var(--tb-mono); }\n\n.tb-path { display: flex; min-width: 0; }\n.tb-path > span { overflow: hidden; text-overflow: ellipsis; white-space: pre; }\n.tb-path > :first-child { color: var(--tb-muted); }\n.tb-path > :last-child { flex: none; max-width: 100%; }\n\n.tb-diff { display: flex; font-size: 12px; line-height: 20px; }\n.tb-diff-head, .tb-diff-summary { align-items: center; gap: 8px; padding: 3px 12px 3px calc(35px + var(--tb-depth) * 18px); color: var(--tb-muted); }\n.tb-diff-summary { overflow-wrap: anywhere; }\n.tb-diff-head { justify-content: space-between; background: color-mix(in srgb, var(--tb-accent) 7%, transparent); white-space: pre; }\n.tb-diff-line { font-family: var(--tb-mono); }\n.tb-diff-line > :first-child { flex: none; width: 48px; color: var(--tb-muted); text-align: end; user-select: none; }\n.tb-diff-line > :nth-child(2) { flex: none; width: 24px; text-align: center; user-select: none; }\n.tb-diff-line > code { min-width: 0; padding-right: 12px; font: inherit; white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; }\n.tb-diff-line[data-sign='+'] { background: color-mix(in srgb, var(--dsw-alias-state-success-primary) 13%, transparent); }\n.tb-diff-line[data-sign='-'] { background: color-mix(in srgb, var(--tb-bad) 11%, transparent); }\n.tb-diff-line[data-chosen='false'] { opacity: 0.45; }\n";

// src/recall/recall.css
var recall_default = ".tb-own-actions { display: flex; align-items: center; justify-content: flex-end; gap: 8px; }\n.tb-failed { display: inline-flex; color: var(--tb-warn); }\n\n.tb-pager { display: inline-flex; align-items: center; gap: 2px; color: var(--tb-muted); font-size: 13px; font-variant-numeric: tabular-nums; }\n.tb-pager .tb-icon-button { width: 22px; }\n.tb-open-end {\n  display: flex; align-items: center; justify-content: flex-end; gap: 4px; box-sizing: border-box;\n  width: 100%; max-width: var(--dsh-composer-card-max-width, 780px); margin: 0 auto; padding: 0 12px;\n  color: var(--tb-muted); font-size: 13px;\n}\n\n.tb-editor {\n  box-sizing: border-box; width: min(100%, 640px); margin-left: auto; padding: 10px 12px 10px 16px;\n  border-radius: var(--dsw-radius-xl, 22px); background: var(--dsw-specific-bubble);\n}\n.tb-editor:has(textarea:focus) { box-shadow: inset 0 0 0 1px var(--tb-accent); }\n.tb-editor textarea {\n  display: block; width: 100%; min-height: 44px; max-height: 50vh; padding: 0; border: 0; outline: 0; resize: none; field-sizing: content;\n  background: none; color: var(--tb-text); font: inherit; font-size: var(--dsh-content-font-size, 14px); line-height: 1.6;\n}\n.tb-editor > div { display: flex; align-items: center; gap: 8px; margin-top: 6px; color: var(--tb-muted); font-size: 12px; }\n\n.tb-new-checkpoint { display: flex; flex: none; align-items: center; gap: 8px; }\n.tb-new-checkpoint > :is(span, button) { box-sizing: border-box; height: 36px; }\n.tb-history { max-height: 440px; margin: 0 -12px; }\n.tb-entry { display: flex; align-items: flex-start; gap: 12px; padding: 7px 12px; border-radius: var(--tb-radius); }\n.tb-entry:hover { background: var(--tb-hover); }\n.tb-entry > button { flex: none; margin-top: 7px; }\n.tb-entry-icon {\n  display: grid; flex: none; place-items: center; width: 28px; height: 28px; margin-top: 7px;\n  border-radius: 14px; background: var(--tb-hover); color: var(--tb-secondary);\n}\n.tb-entry-facts { display: flex; gap: 10px; color: var(--tb-muted); font-size: 12px; line-height: 20px; }\n.tb-entry-changes { margin: 4px 0; padding: 0; font-size: 12px; list-style: none; }\n.tb-entry-changes li { display: flex; justify-content: space-between; gap: 12px; }\n";

// src/recall/index.ts
function register2() {
  addStyles(recall_default + plan_default);
  for (const kind of ["user", "steering"]) wrapSlot("conversation.chat.node", kind, Message);
  slot("conversation.session.header.utilities", { id: "takeback-history", order: 50 }, HistoryButton);
  slot("conversation.input.dock", { id: "takeback-versions", order: -50 }, OpenEndPager);
  followCommands();
}

// src/index.ts
var parts = { frame: register, recall: register2 };
var name = "dsh-takeback";
var inject = ["slots", "locale", "sessions", "workspaces"];
function apply(context2) {
  attach(context2);
  for (const [part, register3] of Object.entries(parts)) guarded(part, register3);
}
return module.exports;
} });
