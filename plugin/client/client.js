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
var lacks = /* @__PURE__ */ new Map();
var noteFailure = (what, failure) => void lacks.set(what, `${what} (${failure})`.slice(0, 300));
function guarded(what, action) {
  try {
    return action();
  } catch (failure) {
    console.error(`dsh-takeback: ${what} failed`, failure);
    noteFailure(what, failure);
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

// src/host/slots.tsx
var import_react2 = require("react");

// src/frame/strings.ts
var import_react = require("react");

// src/locales/notices.zh.json
var notices_zh_default = {
  "1 commit on {name}": "{name} 上有 1 个新提交",
  "1 commit taken off {name}": "从 {name} 上移除了 1 个提交",
  "1 file no longer staged": "1 个文件不再暂存",
  "1 file staged": "暂存了 1 个文件",
  "A background job has ended, and woke the agent of a conversation that was taken back. That agent was stopped before it changed any file.": "一个后台任务已结束，并唤醒了已撤回对话中的智能体。该智能体在改动任何文件之前已被停止。",
  "A background job is still running in this folder ({label}). Stop it first.": "后台任务仍在此文件夹中运行（{label}）。请先停止它。",
  "A frame of the log expands past {limit} MiB.": "日志中有一帧解压后超过 {limit} MiB。",
  "A label can have 200 characters at most.": "名称最多 200 个字符。",
  "A newer format needs a newer dsh-takeback. A damaged catalog is rebuilt from git once catalog.sqlite has been moved away.": "更新的格式需要更新的 dsh-takeback。目录数据库损坏时，移走 catalog.sqlite 后即可从 git 重建。",
  "A program has {paths} open, so its data does not go back. To take it back too, stop the program before you go on, and open this plan again.": "有程序正打开着 {paths}，其中的数据不会回退。如果也要回退，请先停止该程序，再重新打开此计划。",
  "A program has {paths} open. Stop it, or preview the undo.": "有程序正打开着 {paths}。请停止该程序，或先预览撤销。",
  "A recall in {workspace} did not finish and was taken back, except for paths that have changed since: {paths}. The checkpoint {id} holds the files as they were before it.": "{workspace} 中的一次撤回没有完成，已经回滚，但此后又被改动的路径除外：{paths}。检查点 {id} 保存着撤回之前的文件。",
  "A recall in {workspace} did not finish and was taken back.": "{workspace} 中的一次撤回没有完成，已经回滚。",
  "A recall in {workspace} did not finish, and its store is gone. Check these paths: {paths}": "{workspace} 中的一次撤回没有完成，而且它的存储已不存在。请检查这些路径：{paths}",
  "A recall in {workspace} did not finish, and the folder has been moved or replaced since. The checkpoint {id} holds the files as they were before it.": "{workspace} 中的一次撤回没有完成，而且此后文件夹被移动或替换了。检查点 {id} 保存着撤回之前的文件。",
  "A recall in {workspace} was interrupted, and DSH refused to finish it: {cause} The conversation stays as it is. If files went back, History can undo that.": "{workspace} 中的一次撤回被中断，且 DSH 拒绝完成它：{cause} 对话保持不变。如果文件已被还原，可在历史记录中撤销。",
  "A remote has commits of it, and those are never taken off a branch.": "其中有提交已在远程仓库中，这样的提交不会从分支上移除。",
  "A running DSH is busy in this folder (session {label}). Stop it there first.": "另一个 DSH 正在此文件夹中工作（会话 {label}）。请先在那里停止它。",
  "A subagent is still at work in this folder ({label}). Stop it first.": "子智能体仍在此文件夹中工作（{label}）。请先停止它。",
  "A subagent whose parent session is gone.": "父会话已不存在的子智能体。",
  "A tool had to run before the checkpoint was complete, after {ms} ms.": "等待 {ms} 毫秒后检查点仍未完成，工具只能先运行。",
  "An event of the log is larger than {limit} MiB.": "日志中有一个事件大于 {limit} MiB。",
  "Another DSH process has the session open.": "另一个 DSH 进程已打开该会话。",
  "Another DSH process is running, and may have this session open. Stop that one first.": "另一个 DSH 进程正在运行，可能打开着此会话。请先停止那个进程。",
  "Another program is reading {path}, so deleted titles and names are still in its log. The next start or clean-up clears them.": "另一个程序正在读取 {path}，因此已删除的标题和名称仍留在它的日志中。下次启动或清理时会将其清除。",
  "Another worktree has that branch checked out.": "另一个工作树检出了该分支。",
  "Changed, and cannot come back because it was not stored: {paths}": "已被改动，且因未保存而无法恢复：{paths}",
  "Checkpoint {name} saved. History leads back to it.": "检查点 {name} 已保存，可从“历史”回到这里。",
  "Checkpoints are turned off.": "检查点功能已关闭。",
  "Checkpoints in the catalog: {count}": "目录数据库中的检查点：{count} 个",
  "Checkpoints of purged sessions are still on disk, with the contents of your files, because a session that may share them cannot be read. They go once it is repaired or purged; look under Ghosts. {cause}": "已彻底删除的会话的检查点（含你的文件内容）仍在磁盘上，因为一个可能共用它们的会话无法读取。修复或彻底删除该会话后它们即会清除，请查看“残留”。{cause}",
  "Checkpoints of removed sessions were kept, since not every session could be read: {cause}": "未能读取全部会话，因此保留了已移除会话的检查点：{cause}",
  "Checkpoints that failed this week: {count}. {cause}": "本周失败的检查点：{count} 个。{cause}",
  "Checkpoints were turned off.": "当时检查点功能已关闭。",
  "Clean-up needs {needed} MB of free space and there are {free} MB. Nothing was lost.": "清理需要 {needed} MB 可用空间，目前只有 {free} MB。数据没有丢失。",
  "Connect its disk. If it is gone for good, make that folder anew and run `dsh-takeback gc`.": "请连接它所在的磁盘。如果它已永久丢失，请重新创建该文件夹并运行 `dsh-takeback gc`。",
  "Correct the file in an editor, or move it away. It is never overwritten.": "请在编辑器中修正该文件，或把它移走。它不会被覆盖。",
  "DSH could not do it: {cause}": "DSH 未能完成操作：{cause}",
  "DSH could not find it: {cause}": "DSH 未能找到：{cause}",
  "DSH has a record of this session, but its log is gone.": "DSH 中有此会话的记录，但它的日志已不存在。",
  "DSH has stopped.": "DSH 已停止。",
  "DSH is running and keeps its sessions in memory. Use its page, or stop it first.": "DSH 正在运行，会话保存在它的内存中。请在它的页面上操作，或先停止它。",
  "DSH {version} is not supported. dsh-takeback works with {supported}.": "不支持 DSH {version}。dsh-takeback 适用于 {supported}。",
  "DSH {version}, adapter {adapter}": "DSH {version}，适配器 {adapter}",
  "DSH's answer to {call} was not understood: {cause}": "无法理解 DSH 对 {call} 的响应：{cause}",
  "Deleted, and cannot come back because it was not stored: {paths}": "已被删除，且因未保存而无法恢复：{paths}",
  "Deleted, and has to be built or installed again: {paths}": "已被删除，需要重新构建或安装：{paths}",
  "Earlier versions of what was purged are still archived, with their checkpoints ({count} in all). Delete and purge them to remove those too.": "被彻底删除的对话仍有 {count} 个早期版本处于归档状态，其检查点也还在。如需清除，请先删除再彻底删除它们。",
  "Exclude large folders that you do not need back, or raise gateTimeoutMs.": "请排除不需要还原的大文件夹，或调高 gateTimeoutMs。",
  "Expected an object": "应为 JSON 对象",
  "Files have changed since: {paths}. Preview the undo.": "以下文件此后发生了变化：{paths}。请先预览撤销计划。",
  "Give exactly one of checkpointIds, sessionId and all.": "checkpointIds、sessionId 和 all 必须且只能提供一个。",
  "Give exactly one of messageId, stepId, checkpointId and operationId.": "messageId、stepId、checkpointId 和 operationId 必须且只能提供一个。",
  "Give exactly one of planId and undoes.": "planId 和 undoes 必须且只能提供一个。",
  "Give the user that runs DSH the right to write there.": "请为运行 DSH 的用户授予该位置的写入权限。",
  "HEAD detached at {name}": "HEAD 分离于 {name}",
  "If the text does not say what to do and it happens again, report it with this.": "如果提示没有说明该怎么做，而问题再次出现，请附上这些信息报告。",
  "If you need nothing from it, delete it in the storage manager.": "如果不再需要其中的内容，请在存储管理中删除它。",
  "In git more changes stay, {count} in all.": "git 中还有其他改动保持不变，共 {count} 项。",
  "In git this stays: {what}": "git 中这一项保持不变：{what}",
  "In {workspace}, this ignored data is too large to be stored, so a recall cannot bring it back: {paths}. You can cover it in Settings, under Checkpoints.": "{workspace} 中以下被忽略的数据太大，未被保存，撤回时无法恢复：{paths}。可以在设置的“检查点”中将其纳入保护。",
  "Install git 2.36 or later, on the PATH that DSH starts with.": "请安装 git 2.36 或更高版本，并确保它在 DSH 启动时的 PATH 中。",
  "Installed packages do not go back. To bring them in line, run in {folder}: {command}": "已安装的依赖包不会还原。要使其一致，请在 {folder} 中运行：{command}",
  "Installed packages do not go back. To bring them in line, run: {command}": "已安装的依赖包不会还原。要使其一致，请运行：{command}",
  "It holds the path {path}, which no workspace has.": "它含有路径 {path}，任何工作区都不会有这样的路径。",
  "It is not the agent's change alone.": "这不只是智能体的改动。",
  "It is tied to this, which stays: {what}": "它与保持不变的这一项相关联：{what}",
  "It stays, with its files. To remove it, use git worktree remove.": "它及其文件会保留。如需移除，请使用 git worktree remove。",
  "It was deleted in the storage manager.": "它已在存储管理中被删除。",
  "It was dropped after {days} days (retentionDays).": "它已在 {days} 天后被删除（retentionDays）。",
  "It was dropped to keep the latest {count} (maxSnapshotsPerWorkspace).": "为只保留最新的 {count} 个（maxSnapshotsPerWorkspace），它已被删除。",
  "It was dropped to keep the store within maxStoreBytes.": "为使存储不超过 maxStoreBytes，它已被删除。",
  "It was dropped to make room, or deleted with a checkpoint.": "它已为腾出空间而被丢弃，或随某个检查点一起被删除。",
  "Its background job is still running: {label}. Stop it first.": "它的后台任务仍在运行：{label}。请先停止它。",
  "Its folder does not come back, or something else has taken its place.": "它所在的文件夹不会恢复，或其位置已被占用。",
  "Its folder is left as it is.": "它所在的文件夹保持不变。",
  "Its log is in {path}, where only its own DSH profile looks. Purge it there.": "它的日志位于 {path}，只有它所属的 DSH 配置档才会查看那里。请在那里彻底删除它。",
  "Its repository no longer knows it. Use git worktree add.": "它的仓库中已没有它的记录。请使用 git worktree add。",
  "Its subagent is still running: {label}. Stop it first.": "它的子智能体仍在运行：{label}。请先停止它。",
  "Its terminal “{label}” may be running a command, which a delete would end.": "它的终端“{label}”可能正在运行命令，删除会终止该命令。",
  "Last loaded by DSH {version}, adapter {adapter}": "上次由 DSH {version} 加载，适配器 {adapter}",
  "Loaded by a row of DSH's configuration": "由 DSH 配置中的一项加载",
  "Log in to DSH first.": "请先登录 DSH。",
  "Logged this week: {event} ({count}): {cause}": "本周的日志记录：{event}（{count} 次）：{cause}",
  "Mounted in the profile {name}": "已挂载到配置档 {name}",
  "No DSH is known to have loaded the plugin.": "没有 DSH 加载过本插件的记录。",
  "No failure in the last week": "最近一周没有失败记录",
  "No limit was applied, since the settings are broken: {cause}": "设置有误，因此没有应用任何上限：{cause}",
  "No profile in {path} has the plugin.": "{path} 中没有任何配置档包含本插件。",
  "None was recorded.": "当时没有记录。",
  "Not UTF-8": "不是 UTF-8 编码",
  "Not all of its objects were kept: it is larger than maxRepositoryBytes, or keeping them had not finished.": "它的对象未被全部保留：它超过了 maxRepositoryBytes，或者保留尚未完成。",
  "Not every session could be seen, so none is removed. {cause}": "未能列出全部会话，因此不会移除任何会话。{cause}",
  "Nothing changes until you confirm the plan, in the page that sent this.": "在发送此命令的页面中确认计划之前，不会有任何改动。",
  "Nothing was changed.": "没有做任何改动。",
  "Nothing was ever said in this session.": "此会话中从未有过消息。",
  "Nothing was set aside as {name}.": "没有名为 {name} 的已移出内容。",
  "One of these checkpoints belongs to work that is still running. Nothing was deleted.": "其中有检查点属于仍在运行的任务。没有删除任何内容。",
  "Only POST is accepted here.": "此处只接受 POST 请求。",
  "Only a message or a step can be taken back by itself.": "只有消息或步骤可以单独撤回。",
  "Only a message that is recalled with its conversation can be edited.": "只有连同对话一起撤回的消息才能编辑。",
  "Other work was running in this folder when the checkpoint was taken, and may be half done in it.": "保存检查点时，此文件夹中还有其他任务在运行，检查点里可能含有它做到一半的改动。",
  "Python 3.12 or later, with pip, was not found. Run this, then restart DSH: {command}": "未找到带 pip 的 Python 3.12 或更高版本。请运行以下命令，然后重启 DSH：{command}",
  "Python could not be started: {cause}": "无法启动 Python：{cause}",
  "Restore what you still need from it. Then delete the workspace's checkpoints in the storage manager.": "请先从中恢复仍然需要的内容，再在存储管理中删除该工作区的检查点。",
  "Run `dsh-takeback gc`, delete checkpoints in the storage manager, or change storeRoot.": "请运行 `dsh-takeback gc`、在存储管理中删除检查点，或更改 storeRoot。",
  "Run `dsh-takeback install`, and restart DSH.": "请运行 `dsh-takeback install`，然后重启 DSH。",
  "Save the workspace as a named checkpoint": "把工作区保存为命名检查点",
  "Scheduled tasks stay with the earlier conversation. {cause}": "定时任务仍留在之前的对话中。{cause}",
  "Something in git has changed since the plan was made.": "计划生成之后，git 中有了改动。",
  "Sound stores: {count}. All stores take {size} MiB": "完好的存储：{count} 个。所有存储共占用 {size} MiB",
  "Start DSH. If no Checkpoints page appears in its settings, read what it prints.": "请启动 DSH。如果它的设置中没有出现“检查点”页面，请查看它输出的信息。",
  "Take back your last message and its file changes": "撤回你的上一条消息及其文件改动",
  "That checkpoint has been deleted.": "该检查点已被删除。",
  "The Python environment could not be set up: {cause}": "无法创建 Python 环境：{cause}",
  "The Python packages could not be installed. See {log}, then restart DSH.": "无法安装 Python 依赖包。请查看 {log}，然后重启 DSH。",
  "The agent has moved to {folder}, which is too large to be covered. Only files that its write and edit tools name can go back there.": "智能体已转到 {folder}，但它太大，无法纳入保护。在那里只有写入和编辑工具指明的文件可以还原。",
  "The agent is still at work in this folder ({label}). Stop it first.": "智能体仍在此文件夹中工作（{label}）。请先停止它。",
  "The catalog cannot be used: {cause}": "无法使用目录数据库：{cause}",
  "The catalog was damaged and has been set aside as {path}. Checkpoints are rebuilt from git; sessions that were in the trash show as archived.": "目录数据库已损坏，已移至 {path}。检查点将从 git 重建；原先在回收站中的会话会显示为已归档。",
  "The checkpoint cannot be read from the store: {cause}": "无法从存储中读取检查点：{cause}",
  "The checkpoint is still being taken.": "检查点仍在保存中。",
  "The checkpoint {id} is of another folder, {workspace}. Name that with -C.": "检查点 {id} 属于另一个文件夹 {workspace}。请用 -C 指定它。",
  "The chosen files have changed since the plan was made.": "计划生成之后，所选文件发生了变化。",
  "The conversation to return to is in the trash. Restore it first.": "要返回的对话在回收站中，请先恢复它。",
  "The disk is full: no space left. Free some and try again.": "磁盘已满，没有剩余空间。请释放一些空间后重试。",
  "The disk is too full: the recall needs {needed} MB of space and there are {free} MB. Nothing was changed.": "磁盘空间不足：撤回需要 {needed} MB，目前只有 {free} MB。没有做任何改动。",
  "The earlier conversation is still at work, so it was not archived.": "之前的对话仍在工作，因此没有归档。",
  "The earlier conversation was not archived. {cause}": "之前的对话没有归档。{cause}",
  "The edited message is empty.": "编辑后的消息为空。",
  "The exclude list has changed since you were shown this. Nothing was removed.": "排除列表在你查看之后已被修改，未移除任何内容。",
  "The exclude list was changed elsewhere since you began. Nothing was saved.": "你开始编辑后，排除列表在别处被修改了。没有保存任何内容。",
  "The files from before this recall are no longer kept.": "此次撤回之前的文件已不再保留。",
  "The folder is gone, or another has taken its place. Give acknowledged: true to go on.": "该文件夹已不存在，或已被另一个文件夹取代。如要继续，请传入 acknowledged: true。",
  "The folder {workspace} does not exist.": "文件夹 {workspace} 不存在。",
  "The folder {workspace} is gone. It may have been moved, or its disk unplugged. Going on makes it anew.": "文件夹 {workspace} 已不存在，可能被移走了，或所在磁盘已断开。继续操作会重新创建它。",
  "The index lists it, but the repository has no such snapshot.": "索引中列有它，但仓库中没有这个快照。",
  "The log has no header.": "日志缺少文件头。",
  "The log is damaged: a line of it is not what DSH writes.": "日志已损坏：其中有一行不是 DSH 写入的格式。",
  "The log is damaged: its frames do not fit together.": "日志已损坏：各帧无法衔接。",
  "The log is damaged: {cause}": "日志已损坏：{cause}",
  "The new conversation could not be named. {cause}": "无法为新对话命名。{cause}",
  "The new conversation may have an earlier model or working directory. {cause}": "新对话使用的可能是较早的模型或工作目录。{cause}",
  "The one that is there now is not stored in full, so it is not removed.": "现有的仓库未被完整保存，因此不会被移除。",
  "The plugin's row in cordis.patch.yml: {cause}": "cordis.patch.yml 中本插件的配置：{cause}",
  "The profile {name} lists the plugin, but its files are gone.": "配置档 {name} 列出了本插件，但插件的文件已不存在。",
  "The purge of this session has begun, so it cannot be restored.": "此会话已开始彻底删除，无法恢复。",
  "The request is larger than {limit} MiB.": "请求超过了 {limit} MiB。",
  "The request is malformed: {cause}": "请求格式有误：{cause}",
  "The scope conversation changes no files, so it takes no paths or hunks.": "仅对话的范围不改动文件，因此不能指定路径或片段。",
  "The scope conversation leaves git as it is.": "范围 conversation 不会改动 git。",
  "The scope {scope} does not apply here.": "范围 {scope} 在此不适用。",
  "The session has no attachment {id}.": "会话中没有附件 {id}。",
  "The session has no checkpoints in this workspace.": "此会话在该工作区中没有检查点。",
  "The session has no message {id}.": "会话中没有消息 {id}。",
  "The session is not in the trash. Delete it first.": "此会话不在回收站中。请先删除它。",
  "The session is open in another DSH process. Stop that one first.": "此会话已在另一个 DSH 进程中打开。请先停止那个进程。",
  "The session is still running. Stop it first.": "会话仍在运行。请先停止它。",
  "The session was continued after it was deleted, so it has left the trash.": "此会话在删除后又被继续使用，因此已移出回收站。",
  "The session's folder holds no log.": "会话的文件夹中没有日志。",
  "The session's log is no longer on disk.": "会话的日志已不在磁盘上。",
  "The settings and the exclude list are valid": "设置和排除列表均有效",
  "The store folder {path} is missing. Is its disk connected?": "存储文件夹 {path} 不存在。它所在的磁盘连接了吗？",
  "The store has lost {name}, so nothing was changed.": "存储中丢失了 {name}，因此没有做任何改动。",
  "The store is larger than maxStoreBytes, and no limit may drop what is left. Delete checkpoints in the storage manager, or raise the limit.": "存储已超过 maxStoreBytes，而剩余的检查点不能被自动删除。请在存储管理中删除检查点，或调高上限。",
  "The store of {workspace} is damaged.": "{workspace} 的存储已损坏。",
  "The store of {workspace} is missing from {path}.": "{path} 中缺少 {workspace} 的存储。",
  "The store of {workspace} lacks {count} of its snapshots, so it was not cleaned up.": "{workspace} 的存储缺少 {count} 个快照，因此没有清理。",
  "The store of {workspace} still holds files from purged sessions. The next clean-up tries again. {cause}": "{workspace} 的存储中仍有已彻底删除的会话的文件。下次清理时会重试。{cause}",
  "The store of {workspace} was damaged, and the damage has been set aside as {path}. Checkpoints that are whole and new ones work.": "{workspace} 的存储已损坏，损坏的部分已移至 {path}。完好的检查点和新的检查点仍可使用。",
  "The store of {workspace} was removed.": "{workspace} 的存储已被移除。",
  "The store reached maxStoreBytes, so its oldest checkpoints were dropped.": "存储已达到 maxStoreBytes，最早的检查点已被删除。",
  "The stores are larger than maxStoreBytes.": "存储的总大小超过了 maxStoreBytes。",
  "The stores cannot be checked without git.": "没有 git，无法检查存储。",
  "The trash could not finish its work: {cause}": "回收站未能完成工作：{cause}",
  "There is no checkpoint {id}.": "没有检查点 {id}。",
  "There is no checkpoint: {cause}": "没有检查点：{cause}",
  "There is no message to recall.": "没有可以撤回的消息。",
  "There is no operation {id}.": "没有操作 {id}。",
  "There is no operation {name}.": "没有名为 {name} 的操作。",
  "There is no profile “{name}”. Start DSH with it once first.": "没有配置档“{name}”。请先用它启动一次 DSH。",
  "There is no recall to undo.": "没有可以撤销的撤回。",
  "There is no session {id} in the trash.": "回收站中没有会话 {id}。",
  "There is no session {id}.": "没有会话 {id}。",
  "There is no workspace {id}.": "没有工作区 {id}。",
  "This build of DSH cannot cut the conversation at that message.": "此版本的 DSH 无法在这条消息处截断对话。",
  "This build of DSH lacks {call}, so a recall will end with a warning.": "此版本的 DSH 缺少 {call}，撤回完成时会出现警告。",
  "This build of DSH lacks {call}, so an archived session cannot come back.": "此版本的 DSH 缺少 {call}，已归档的会话无法恢复。",
  "This build of DSH lacks {call}, so only files can be recalled.": "此版本的 DSH 缺少 {call}，只能撤回文件。",
  "This build of DSH lacks {call}, so recall is off.": "此版本的 DSH 缺少 {call}，撤回功能已关闭。",
  "This build of DSH lacks {call}, so sessions cannot be purged.": "此版本的 DSH 缺少 {call}，无法彻底删除会话。",
  "This build of DSH lacks {call}, so the trash is off.": "此版本的 DSH 缺少 {call}，回收站已关闭。",
  "This build of DSH lacks {call}.": "此版本的 DSH 缺少 {call}。",
  "This checkpoint has the newer format {found}. Upgrade dsh-takeback.": "此检查点使用了更新的格式 {found}。请升级 dsh-takeback。",
  "This folder is part of a larger repository. Its other folders share the branches, index and stash, and their files do not go back.": "此文件夹是一个更大仓库的一部分。分支、暂存区和贮藏与其他文件夹共用，而那些文件夹中的文件不会还原。",
  "This has already been undone.": "此操作已经撤销过了。",
  "This is a subagent. Delete the session that started it.": "这是子智能体。请删除启动它的会话。",
  "This is a subagent. Restore the session that started it.": "这是子智能体。请恢复启动它的会话。",
  "This is expected if DSH was stopped or killed just after a message.": "如果 DSH 在消息发出后随即被停止或终止，这是正常现象。",
  "This message has no checkpoint, so only the conversation can go back.": "这条消息没有检查点，因此只能回退对话。",
  "This needs a running DSH. Start it, and do this on its page.": "此操作需要 DSH 正在运行。请启动它，并在它的页面上操作。",
  "This plan has expired or was already applied. Preview again.": "此计划已过期或已执行。请重新预览。",
  "This session has a second folder, {path}.": "此会话还有另一个文件夹：{path}。",
  "This session has no message {id}.": "此会话中没有消息 {id}。",
  "This session has no step {id}.": "此会话中没有步骤 {id}。",
  "This step did not change {path}.": "此步骤没有改动 {path}。",
  "This step has no checkpoint: {cause}": "此步骤没有检查点：{cause}",
  "This step has no checkpoint: {cause} The nearest step before it that has one is {stepId}.": "此步骤没有检查点：{cause} 在它之前最近一个有检查点的步骤是 {stepId}。",
  "Too many branches have changed.": "有改动的分支太多。",
  "Turn snapshotEnabled on in the settings.": "请在设置中开启 snapshotEnabled。",
  "Undo the last recall": "撤销上一次撤回",
  "Unexpected failure: {cause}": "意外错误：{cause}",
  "Upgrade dsh-takeback, or use a version of DSH that it supports in full.": "请升级 dsh-takeback，或使用它完整支持的 DSH 版本。",
  "What this step changed is no longer kept.": "此步骤的改动内容已不再保留。",
  "Work in {workspace} has not finished, so excluded files are still stored for it. Remove them when it has.": "{workspace} 中的工作尚未结束，因此仍为其保留着已排除的文件。请在结束后再移除。",
  "You are on {now} now, and were on {then} at the checkpoint. Files that go back will show as changes on {now}.": "你现在位于 {now}，而检查点建立时位于 {then}。还原的文件会显示为 {now} 上的改动。",
  "Your limits would drop it at once. Raise retentionDays or maxSnapshotsPerWorkspace, and import again.": "按当前上限，它会被立即清除。请调高 retentionDays 或 maxSnapshotsPerWorkspace 后重新导入。",
  "a bisection": "二分查找",
  "a cherry-pick": "拣选",
  "a merge": "合并",
  "a new repository": "新建了仓库",
  "a rebase": "变基",
  "a revert": "回退提交",
  "a stash dropped": "丢弃了一条贮藏",
  "a stash made": "新建了一条贮藏",
  "a worktree added": "添加了工作树",
  "a worktree removed": "移除了工作树",
  "branch {name} deleted": "删除了分支 {name}",
  "dsh-recall-plugin excludes paths that dsh-takeback stores. Take over its exclude list under Settings, Checkpoints.": "dsh-recall-plugin 排除的某些路径会被 dsh-takeback 保存。请在“设置 → 检查点”中沿用它的排除列表。",
  "dsh-takeback cannot start: {cause}": "dsh-takeback 无法启动：{cause}",
  "dsh-takeback is installing what it needs. This happens once.": "dsh-takeback 正在安装所需组件，只需安装一次。",
  "dsh-takeback is not answering.": "dsh-takeback 没有响应。",
  "dsh-takeback is starting.": "dsh-takeback 正在启动。",
  "dsh-takeback is still installing. The agent waits for it before changing files, so that you can take them back.": "dsh-takeback 仍在安装。智能体会等它装好再改动文件，以便你之后撤回。",
  "dsh-takeback stopped ({cause}) and is starting again.": "dsh-takeback 已停止（{cause}），正在重新启动。",
  "dsh-takeback stopped before the checkpoint was complete.": "检查点尚未完成，dsh-takeback 就已停止。",
  "dsh-takeback was still installing when a tool had to run.": "工具必须运行时，dsh-takeback 仍在安装。",
  "dsh-takeback {version} on Python {python}, {system}": "dsh-takeback {version}，Python {python}，{system}",
  "git cannot read it: {cause}": "git 无法读取：{cause}",
  "git could not be started: {cause}": "无法启动 git：{cause}",
  "git failed: {cause}": "git 执行失败：{cause}",
  "git has removed objects that it needs, and they were not kept.": "git 已清除它所需的对象，而这些对象未被保留。",
  "git refused to change {path}: {cause}": "git 拒绝改动 {path}：{cause}",
  "git stopped answering and was ended.": "git 没有响应，已被终止。",
  "git was ended from outside, perhaps for lack of memory.": "git 被外部终止，可能是因为内存不足。",
  "git was not found. To recall messages, install it: {command}": "未找到 git。要撤回消息，请先安装：{command}",
  "its link to the repository deleted": "删除了指向仓库的链接",
  "new branch {name}": "新建了分支 {name}",
  "new tag {name}": "新建了标签 {name}",
  "storeRoot: {path} cannot be written to: {cause}": "storeRoot：无法写入 {path}：{cause}",
  "switched to {name}": "切换到了 {name}",
  "tag {name} deleted": "删除了标签 {name}",
  "tag {name} moved": "移动了标签 {name}",
  "the index changed": "暂存区有改动",
  "the repository changed": "仓库有改动",
  "the repository damaged": "仓库已损坏",
  "the repository deleted": "删除了仓库",
  "the repository replaced": "仓库被替换",
  "{cause} Move that out of the sessions folder.": "{cause} 请把它移出 sessions 文件夹。",
  "{cause} The files could not all be put back yet ({second}). Nothing is lost: the next operation in this folder tries again.": "{cause} 文件暂时未能全部放回（{second}）。数据没有丢失：在此文件夹中的下一次操作会再次尝试。",
  "{count} checkpoints begin with {id}. Give more of the id.": "有 {count} 个检查点以 {id} 开头。请提供更长的 ID。",
  "{count} commits on {name}": "{name} 上有 {count} 个新提交",
  "{count} commits taken off {name}": "从 {name} 上移除了 {count} 个提交",
  "{count} files no longer staged": "{count} 个文件不再暂存",
  "{count} files staged": "暂存了 {count} 个文件",
  "{field} is not a setting.": "{field} 不是设置项。",
  "{field} is set in the plugin's row in cordis.patch.yml. Change it there.": "{field} 由 cordis.patch.yml 中本插件的配置指定。请在那里修改。",
  "{field} is set twice.": "{field} 被设置了两次。",
  "{field} must be a list of absolute paths.": "{field} 必须是绝对路径的列表。",
  "{field} must be a list of folder names.": "{field} 必须是文件夹名称的列表。",
  "{field} must be a list of patterns.": "{field} 必须是模式的列表。",
  "{field} must be a whole number from {least} to {most}.": "{field} 必须是 {least} 到 {most} 之间的整数。",
  "{field} must be an absolute path.": "{field} 必须是绝对路径。",
  "{field} must be true or false.": "{field} 必须是 true 或 false。",
  "{found} at {path}": "{found}，位于 {path}",
  "{found} is too old. Install git 2.36 or later to recall messages.": "{found} 版本过旧。请安装 git 2.36 或更高版本，才能撤回消息。",
  "{id} is not a ghost.": "{id} 不是残留。",
  "{id} is not another version of this conversation.": "{id} 不是此对话的其他版本。",
  "{id} is not the id of a file.": "{id} 不是文件的 ID。",
  "{name} moved": "移动了 {name}",
  "{name} rewritten": "改写了 {name}",
  "{old} was never stored and is now at {new}, where it stays. Move it back yourself.": "{old} 从未被保存，现在位于 {new}，并将留在那里。请自行移回。",
  "{operation} ended": "{operation}已结束",
  "{operation} under way": "{operation}正在进行",
  "{paths} seems to have been moved here from a place that is not stored. Going on replaces it, and only an undo brings it back.": "{paths} 似乎是从未保存的位置移来的。继续操作会替换它，只有撤销才能找回。",
  "{path} cannot be covered.": "{path} 无法纳入保护。",
  "{path} cannot be read: {cause}": "无法读取 {path}：{cause}",
  "{path} cannot be read: {cause}. Remove it.": "无法读取 {path}：{cause}。请删除它。",
  "{path} cannot be written: {cause}": "无法写入 {path}：{cause}",
  "{path} does not name a workspace on this system.": "{path} 指向的不是本系统上的工作区。",
  "{path} exists already, so the store stays where it is.": "{path} 已存在，因此存储仍留在原处。",
  "{path} exists, so git is at work there or has crashed. Nothing was changed. Wait for git, or remove that file if none is running.": "{path} 存在，说明 git 正在那里工作或曾经崩溃。未做任何改动。请等待 git 结束；如果没有 git 在运行，请删除该文件。",
  "{path} has changed since the plan was made.": "计划生成之后，{path} 发生了变化。",
  "{path} has format {found}, which is newer than this dsh-takeback reads ({known}). Upgrade dsh-takeback; nothing was changed.": "{path} 的格式版本为 {found}，高于当前 dsh-takeback 能读取的版本（{known}）。请升级 dsh-takeback；没有做任何改动。",
  "{path} has no hunk {id} in this plan.": "此计划中 {path} 没有片段 {id}。",
  "{path} has too little free space for the store.": "{path} 的可用空间不足以容纳存储。",
  "{path} has version {found}, and only version 2 is known.": "{path} 的版本为 {found}，目前只支持版本 2。",
  "{path} is a link.": "{path} 是一个链接。",
  "{path} is an unknown file, which DSH did not write.": "{path} 是未知文件，并非由 DSH 写入。",
  "{path} is gone.": "{path} 已不存在。",
  "{path} is larger than 1 MiB.": "{path} 大于 1 MiB。",
  "{path} is larger than 64 MiB.": "{path} 大于 64 MiB。",
  "{path} is locked by another process.": "{path} 已被另一个进程锁定。",
  "{path} is not a valid DSH profile.": "{path} 不是有效的 DSH 配置档。",
  "{path} is not in the plan.": "{path} 不在计划中。",
  "{path} is not where DSH expects this session.": "{path} 不是 DSH 存放此会话的位置。",
  "{path} is not writable.": "{path} 不可写入。",
  "{path} is read-only.": "{path} 是只读的。",
  "{path} is too large to be covered. Raise maxWorkspaceBytes, maxWorkspaceFiles or maxStoreBytes first.": "{path} 太大，无法纳入保护。请先调高 maxWorkspaceBytes、maxWorkspaceFiles 或 maxStoreBytes。",
  "{path} names another session, {other}.": "{path} 记录的是另一个会话 {other}。",
  "{path} should hold the store's format number.": "{path} 中应当是存储的格式版本号。",
  "{path} was set aside as damaged, and takes {size} MiB.": "{path} 因损坏而被移到一旁，占用 {size} MiB。",
  "{path}, a damaged catalog, still names a purged session. You can delete that file.": "损坏的目录数据库 {path} 中仍记有已彻底删除的会话。你可以删除该文件。",
  "{path}, line {line}: {cause}": "{path} 第 {line} 行：{cause}",
  "{path}: {cause}": "{path}：{cause}",
  "{size} GiB free for {path}": "{path} 的可用空间为 {size} GiB",
  "{time} is not a plausible time.": "{time} 不是合理的时间。",
  "{what} in {folder}": "{folder} 中：{what}",
  "{workspace} gets no checkpoints for now: the store is well past maxStoreBytes, and no limit may drop what is left. Delete checkpoints in the storage manager, or raise the limit.": "{workspace} 暂时不会创建检查点：存储已明显超过 maxStoreBytes，且剩余的检查点不能被自动删除。请在存储管理中删除检查点，或提高上限。",
  "{workspace} holds DSH's own data, so it gets no checkpoints.": "{workspace} 存放的是 DSH 自身的数据，因此不保存检查点。",
  "{workspace} is a repository's own data, so it gets no checkpoints.": "{workspace} 是仓库自身的数据，因此不保存检查点。",
  "{workspace} is not the folder that the checkpoint was taken of: another has been put in its place.": "{workspace} 已不是保存检查点时的那个文件夹：它被另一个文件夹取代了。",
  "{workspace} is past the limit {setting} ({limit}), so it gets no checkpoints. Exclude what is large in exclude.txt, such as {largest}, or open a smaller folder.": "{workspace} 超过了上限 {setting}（{limit}），因此不保存检查点。请在 exclude.txt 中排除较大的内容，例如 {largest}，或打开更小的文件夹。",
  "{workspace} now leads elsewhere through a link.": "{workspace} 现在通过链接指向了别处。",
  "“{label}” goes on running. Its result will go to the original conversation, which stays in the list.": "“{label}”会继续运行，其结果将发往原对话；原对话会保留在列表中。",
  "“{name}” is not a profile name.": "“{name}”不是有效的配置档名称。",
  "“{title}” was continued after it was deleted, so it has left the trash.": "“{title}”在删除后又被继续使用，因此已移出回收站。",
  "It holds changes to {path}, which does not go back.": "它保存着对 {path} 的改动，而该文件不会还原。",
  "a series of patches": "应用补丁",
  "Another turn or step has changed it.": "其他轮次或步骤也改动过它。",
  "the repository deleted (after a push or fetch, so it returns as it last was)": "删除了仓库（此前有过推送或获取，因此将恢复为删除前的状态）",
  "This DSH works on another machine's files, so checkpoints and recall are off.": "此 DSH 操作的是另一台机器上的文件，因此检查点和撤回已关闭。",
  "DSH keeps sessions in a database here, and has no way to remove one. So purging and the ghost scan are off.": "此处的 DSH 把会话保存在数据库中，且无法从中移除会话，因此彻底删除和残留扫描已关闭。",
  "A DSH keeps sessions in the database in {path}, from which none can be removed. So purging and the ghost scan are off.": "有 DSH 把会话保存在 {path} 的数据库中，其中的会话无法移除，因此彻底删除和残留扫描已关闭。",
  "A newer DSH has written {path}.": "{path} 由更新版本的 DSH 写入。",
  "DSH's page lacks what this needs, so it is not shown: {part}": "DSH 的页面缺少所需的部分，因此未显示：{part}",
  "Sessions are in a database here, which only DSH can read. Delete them on its page.": "此处的会话保存在只有 DSH 能读取的数据库中。请在 DSH 的页面上删除。"
};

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
var CHINESE = notices_zh_default;
function noticeText({ message, template = message, values, causes = {} }) {
  const chinese = language() === "zh" && CHINESE[template];
  if (!chinese) return message;
  return fill(chinese, { ...values, ...Object.fromEntries(Object.entries(causes).map(([name2, cause]) => [name2, noticeText(cause)])) });
}
var visible = (text) => text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (hidden) => `\\u${hidden.charCodeAt(0).toString(16).padStart(4, "0")}`);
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
var declared = /* @__PURE__ */ new Set();
var Contained = class extends import_react2.Component {
  state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  componentDidCatch = (failure) => noteFailure(this.props.name, failure);
  render = () => this.state.failed ? this.props.instead : this.props.children;
};
function whenDeclared(name2, register5) {
  if (!declared.has(name2)) lacks.set(name2, name2);
  guarded(
    name2,
    () => context.slots.inject(name2, () => {
      if (!declared.has(name2)) lacks.delete(name2);
      declared.add(name2);
      return guarded(name2, register5) ?? nothing;
    })
  );
}
function freePriority(name2, cell, from) {
  const taken = context.slots.entries(name2).filter(({ options }) => options.key === cell.key && options.id === cell.id).map(({ options }) => options.priority ?? 0);
  let priority = from;
  while (taken.includes(priority)) priority--;
  return priority;
}
function slot(name2, options, Component2) {
  function Localized(props) {
    useLocale();
    return /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Contained, { name: name2, children: /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Component2, { ...props }) });
  }
  whenDeclared(name2, () => context.slots.register({ name: name2, ...options, priority: freePriority(name2, options, 0) }, Localized));
}
function wrapSlot(name2, key, Wrapper) {
  const others = () => context.slots.entries(name2).filter((entry) => entry.options.key === key && entry.component !== Outer);
  let inner;
  let unregister = nothing;
  function Around({ Stock, props }) {
    useLocale();
    const stock = Stock && /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Stock, { ...props });
    return /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Contained, { name: name2, instead: stock, children: /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Wrapper, { host: props, children: stock }) });
  }
  const Outer = (props) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Around, { Stock: inner?.component, props });
  function wrapInPlace(entry) {
    const Stock = entry.component;
    const Wrapped = entry.component = (props) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Around, { Stock, props });
    return () => void (entry.component === Wrapped && (entry.component = Stock));
  }
  let priority = -Infinity;
  function follow3() {
    const next = others().find((entry) => (entry.options.priority ?? 0) > priority);
    if (next === inner) return;
    inner = next;
    unregister();
    unregister = nothing;
    if (!next) return;
    if (next.children) return void (unregister = wrapInPlace(next));
    priority = freePriority(name2, { key }, (next.options.priority ?? 0) - 1);
    unregister = context.slots.register({ name: name2, key, priority, locale: next.locale, inject: next.inject }, Outer);
  }
  whenDeclared(name2, () => {
    guarded(name2, follow3);
    const unsubscribe = context.slots.subscribe(name2, () => guarded(name2, follow3));
    return () => {
      unsubscribe();
      unregister();
      inner = void 0;
    };
  });
}

// src/frame/dialogs.tsx
var import_dsh_client_ui_primitives2 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react7 = require("react");

// src/host/versions.tsx
var primitives = __toESM(require("@deepseek-ai/dsh-client-ui-primitives"), 1);
var import_react3 = require("react");

// src/host/drafts.ts
var HOSTS = "dsh.conversation.";
var OURS = "dsh-takeback.draft.";
var RECALLED = "dsh-takeback.recalled.";
var idsUnder = (prefix) => Object.keys(localStorage).flatMap((key) => key.startsWith(prefix) ? [key.slice(prefix.length)] : []);
function savedDraft(sessionId) {
  const saved = localStorage.getItem(HOSTS + sessionId);
  const draft = saved && JSON.parse(saved)?.draft;
  return saved && (draft?.text ?? draft) ? saved : void 0;
}
var sessionsWithDrafts = () => idsUnder(HOSTS).filter(savedDraft);
var sessionsWithDraftsAside = () => idsUnder(OURS);
function setDraftAside(sessionId) {
  const saved = savedDraft(sessionId);
  if (saved) localStorage.setItem(OURS + sessionId, saved);
}
function putDraftBack(sessionId) {
  const aside = localStorage.getItem(OURS + sessionId);
  if (aside && !savedDraft(sessionId)) localStorage.setItem(HOSTS + sessionId, aside);
  localStorage.removeItem(OURS + sessionId);
}
var recalledMark = (sessionId) => JSON.parse(localStorage.getItem(RECALLED + sessionId) ?? "null");
function setRecalledMark(sessionId, mark) {
  if (mark) localStorage.setItem(RECALLED + sessionId, JSON.stringify(mark));
  else localStorage.removeItem(RECALLED + sessionId);
}
function eraseDraft(sessionId) {
  for (const prefix of [HOSTS, OURS, RECALLED]) localStorage.removeItem(prefix + sessionId);
}

// src/host/versions.tsx
var import_jsx_runtime2 = require("react/jsx-runtime");
var optional = primitives;
function Icon({ name: name2, size = 16 }) {
  const Drawn2 = ["Regular", "16", "14"].map((suffix) => optional[`Icon${name2}Outline${suffix}`]).find(Boolean);
  return /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("span", { className: "tb-icon", "aria-hidden": true, children: Drawn2 && /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Drawn2, { size }) });
}
var iconStroke = "ICON_REGULAR_STROKE" in primitives ? 1 : 1.3;
var MenuItemButton = optional.MenuItemButton;
var TABBABLE = ':is(button, input, textarea, select, a[href], [tabindex]):not(:disabled, [tabindex="-1"])';
var modals = [];
function useModalFocus(content, onClose) {
  const close = (0, import_react3.useRef)(onClose);
  close.current = onClose;
  (0, import_react3.useLayoutEffect)(() => {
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
function useHostList(list) {
  const subscribe2 = (0, import_react3.useMemo)(() => list.subscribe.bind(list), [list]);
  return (0, import_react3.useSyncExternalStore)(subscribe2, () => list.getSnapshot());
}
var hasArchiveView = MenuItemButton !== void 0;
function currentSession() {
  const { byId, current } = sessionList().getSnapshot();
  return current ?? Object.values(byId).find((session) => session.retainedBy?.mainView)?.id;
}
var refreshSessions = () => context.get("sessions").refresh();
function releaseRemovedSession() {
  const found = context.get("sessions");
  const sessions = found[/* @__PURE__ */ Symbol.for("cordis.original")] ?? found;
  return sessionList().subscribe(() => {
    if (!sessions.watched || sessions.eligible?.(sessions.watched) !== false) return;
    if (sessions.list.getSnapshot().phase === "pending") return;
    sessions.watched = void 0;
    sessions.sweepDeferred?.();
  });
}
function until(source, holds2) {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      unsubscribe();
      resolve();
    };
    const timer = setTimeout(finish, 1e4);
    const unsubscribe = source.subscribe(() => holds2(source.getSnapshot()) && finish());
    if (holds2(source.getSnapshot())) finish();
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
var onComposerChange = (sessionId, listener) => context.get("conversation").input.shell(sessionId).state.subscribe(listener);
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
function describeCommands(names, translate) {
  context.inject(["commandUi"], (scope) => {
    const found = scope.get("commandUi");
    const menu = found[/* @__PURE__ */ Symbol.for("cordis.original")] ?? found;
    const inner = menu.candidates;
    if (!inner) return;
    scope.effect(() => {
      const outer = async (...asked) => (await inner.apply(menu, asked)).map(
        (row) => names.includes(row.name) && row.description ? { ...row, description: translate(row.description) } : row
      );
      menu.candidates = outer;
      return () => void (menu.candidates === outer && (menu.candidates = inner));
    });
  });
}
function socketUrl(path) {
  const { __DSH_TRANSPORT__: transport } = globalThis;
  const url = new URL(path, transport?.streamBaseUrl ?? document.baseURI);
  url.protocol = ["https:", "wss:"].includes(url.protocol) ? "wss:" : "ws:";
  return url;
}

// src/frame/store.ts
var import_react4 = require("react");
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
  update(change2) {
    this.set(change2(this.value));
  }
};
function useStore(store) {
  return (0, import_react4.useSyncExternalStore)(store.subscribe, store.getSnapshot);
}

// src/frame/toasts.tsx
var import_react6 = require("react");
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
var import_react5 = require("react");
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
  const name2 = (0, import_react5.useId)();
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
  const dismiss = () => toasts.update((all) => all.filter((other) => other !== shown2));
  const shown2 = { key: text, ...options, text, dismiss };
  toasts.update((all) => {
    const index = all.findIndex(({ key }) => key === shown2.key);
    return index < 0 ? [...all, shown2] : all.with(index, shown2);
  });
  return dismiss;
}
function toastError(failure) {
  toast(errorText(failure), { tone: "warning", sticky: true });
}
function Toast({ shown: shown2 }) {
  const { text, details, tone = "success", action, sticky, dismiss, onDismiss } = shown2;
  const [hovered, setHovered] = (0, import_react6.useState)(false);
  const [focused, setFocused] = (0, import_react6.useState)(false);
  (0, import_react6.useEffect)(() => {
    if (sticky || hovered || focused) return;
    const timer = setTimeout(dismiss, shown2.holdMs ?? (action ? HOLD_FOR_ACTION_MS : HOLD_MS));
    return () => clearTimeout(timer);
  }, [shown2, hovered, focused]);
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
        tone === "progress" ? /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Spinner, {}) : tone !== "info" && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Icon, { name: tone === "success" ? "Check" : "Warning" }),
        /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("div", { className: "tb-toast-text", children: [
          text,
          details
        ] }),
        action && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("button", { type: "button", className: "tb-toast-action", onClick: () => act().catch(toastError), children: action.label }),
        /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("button", { type: "button", className: "tb-toast-close", "aria-label": common("dismiss"), onClick: close, children: /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Icon, { name: "Close", size: 14 }) })
      ]
    }
  );
}
function Toasts() {
  return (0, import_react_dom.createPortal)(
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("div", { className: "tb-toasts", children: useStore(toasts).map((shown2) => /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Toast, { shown: shown2 }, shown2.key)) }),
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
var Contained2 = class extends import_react7.Component {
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
  return useStore(dialogs).map(({ id, draw, close }) => /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Contained2, { close, children: draw(close) }, id));
}
function Dialog({ title: title2, onClose, onEnter, size = "small", footer, children }) {
  const content = (0, import_react7.useRef)(null);
  useModalFocus(content, onClose);
  function onKeyDown({ key, repeat, target, nativeEvent }) {
    if (key !== "Enter" || nativeEvent.isComposing) return;
    if (repeat) nativeEvent.preventDefault();
    else if (!target.closest("button, textarea, a")) onEnter?.();
  }
  return /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(import_dsh_client_ui_primitives2.Modal, { open: true, headless: true, title: title2, className: `tb-modal tb-modal-${size}`, onClose, children: /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)("div", { ref: content, className: "tb-dialog", tabIndex: -1, onKeyDown, children: [
    /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)("header", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("h2", { children: title2 }),
      /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("button", { type: "button", className: "tb-icon-button", "aria-label": common("close"), onClick: onClose, children: /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Icon, { name: "Close", size: 14 }) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("div", { className: "tb-dialog-body", children }),
    footer && /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("footer", { children: footer })
  ] }) });
}

// src/frame/frame.css
var frame_default = "/* Colours are the host's own variables, so light and dark follow it. Those that 0.1 lacks have a fallback. */\nbody {\n  --tb-text: var(--dsw-alias-label-primary);\n  --tb-secondary: var(--dsw-alias-label-secondary);\n  --tb-muted: var(--dsw-alias-label-tertiary);\n  --tb-border: var(--dsw-alias-border-l2);\n  --tb-hover: var(--dsw-alias-interactive-bg-hover);\n  --tb-accent: var(--dsw-alias-state-business-primary);\n  --tb-good: color-mix(in srgb, var(--dsw-alias-state-success-primary) 72%, var(--tb-text));\n  --tb-warn: color-mix(in srgb, var(--dsw-alias-state-warn-label) 85%, var(--tb-text));\n  --tb-bad: var(--dsw-alias-state-error-primary);\n  --tb-radius: var(--dsw-radius-md, 12px);\n  --tb-mono: var(--ds-font-family-code, ui-monospace, monospace);\n}\n\n.tb-muted { color: var(--tb-muted); }\n.tb-grow { flex: 1; min-width: 0; }\n.tb-clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }\n.tb-icon { display: inline-flex; flex: none; }\n.tb-empty { display: flex; align-items: center; justify-content: center; gap: 8px; padding: 24px 12px; color: var(--tb-muted); }\n\n.tb-icon-button {\n  display: inline-flex; flex: none; align-items: center; justify-content: center;\n  width: 28px; height: 28px; padding: 0; border: 0; border-radius: var(--dsw-radius-sm, 14px);\n  background: none; color: var(--tb-muted); cursor: pointer;\n}\n.tb-icon-button:hover:enabled { background: var(--tb-hover); color: var(--tb-secondary); }\n.tb-icon-button:is(:disabled, [aria-disabled='true']) { opacity: 0.4; cursor: default; }\n.tb-link { padding: 0; border: 0; background: none; color: var(--tb-accent); font: inherit; cursor: pointer; white-space: nowrap; }\n.tb-link:hover { text-decoration: underline; }\n.tb-tag { flex: none; padding: 0 7px; border-radius: 9px; background: var(--tb-hover); color: var(--tb-secondary); font-size: 11px; line-height: 18px; white-space: nowrap; }\n\n.tb-spinner {\n  flex: none; box-sizing: border-box; width: 14px; height: 14px; border: 1.5px solid; border-right-color: transparent;\n  border-radius: 50%; corner-shape: round; animation: tb-spin 0.8s linear infinite;\n}\n@keyframes tb-spin { to { rotate: 1turn; } }\n\n.tb-checkbox { display: inline-flex; align-items: center; gap: 8px; cursor: pointer; }\n.tb-checkbox input { flex: none; width: 15px; height: 15px; margin: 0; accent-color: var(--dsw-alias-brand-primary); cursor: inherit; }\n.tb-checkbox:has(:disabled) { opacity: 0.5; cursor: default; }\n\n.tb-segmented { display: inline-flex; flex: none; padding: 2px; border-radius: 10px; background: var(--tb-hover); font-size: 13px; line-height: 24px; }\n.tb-segmented label { position: relative; flex: auto; padding: 1px 12px; border-radius: 8px; color: var(--tb-secondary); text-align: center; }\n.tb-segmented input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer; }\n.tb-segmented input:disabled { cursor: default; }\n.tb-segmented label:has(:checked) { background: var(--dsw-alias-bg-layer-2); color: var(--tb-text); box-shadow: 0 0 0 0.5px var(--tb-border), 0 1px 2px #0000000f; }\n.tb-segmented label:has(:disabled:not(:checked)) { opacity: 0.4; }\n\n:is(.tb-icon-button, .tb-link, .tb-checkbox input, .tb-toast button):focus-visible,\n.tb-segmented label:has(:focus-visible) { outline: 2px solid var(--tb-accent); outline-offset: 1px; }\n\n.tb-banner {\n  --tone: var(--tb-muted);\n  display: flex; flex: none; align-items: flex-start; gap: 8px; padding: 9px 12px; border-radius: var(--tb-radius);\n  background: color-mix(in srgb, var(--tone) 11%, transparent); font-size: 13px; line-height: 20px;\n}\n.tb-banner[data-tone='warning'] { --tone: var(--dsw-alias-state-warn-primary); }\n.tb-banner[data-tone='error'] { --tone: var(--tb-bad); }\n.tb-banner > .tb-icon { margin-top: 2px; color: var(--tone); }\n.tb-banner > button { flex: none; align-self: center; }\n.tb-banner-text { display: grid; flex: 1; gap: 6px; min-width: 0; overflow-wrap: anywhere; }\n\n.tb-list { overflow: hidden auto; overscroll-behavior: contain; overflow-anchor: none; }\n.tb-list > div { position: relative; }\n.tb-list > div > div { position: absolute; inset-inline: 0; }\n.tb-list > div > div:focus-visible { outline: 2px solid var(--tb-accent); outline-offset: -2px; }\n\n.tb-modal[role] { max-height: 100%; padding: 0; }\n.tb-modal-small[role] { width: min(440px, 100%); }\n/* Held by its top, so that controls stay under the pointer when the content grows. */\n.tb-modal-medium[role] { align-self: flex-start; width: min(600px, 100%); max-height: calc(100% - 8vh); margin-top: 8vh; }\n.tb-modal-large[role] { width: min(820px, 100%); }\n.tb-dialog { display: flex; flex-direction: column; min-height: 0; padding-bottom: 20px; outline: none; color: var(--tb-text); font-size: 14px; line-height: 22px; }\n.tb-dialog > header { display: flex; align-items: center; justify-content: space-between; gap: 8px; padding: 22px 14px 10px 24px; }\n.tb-dialog h2 { margin: 0; font-size: 16px; font-weight: 500; line-height: 24px; overflow-wrap: anywhere; }\n.tb-dialog input::placeholder { color: var(--tb-muted); }\n.tb-dialog p { margin: 0; }\n.tb-dialog-body { display: flex; flex-direction: column; gap: 12px; min-height: 0; padding: 4px 24px; overflow-y: auto; }\n.tb-dialog > footer { display: flex; align-items: center; justify-content: flex-end; gap: 8px; padding: 16px 24px 4px; }\n.tb-dialog > footer > button { flex: none; min-width: 72px; }\n.tb-dialog > footer > button[aria-disabled='true'] { opacity: 0.4; cursor: default; }\n\n.tb-toasts {\n  position: fixed; z-index: 1100; inset: 40px 24px auto; display: flex; flex-direction: column; align-items: center; gap: 8px;\n  pointer-events: none;\n}\n.tb-toast {\n  display: flex; align-items: center; gap: 10px; box-sizing: border-box; max-width: min(640px, 100%); padding: 12px 12px 12px 16px;\n  border-radius: var(--dsw-radius-lg, 14px); background: var(--dsw-alias-toast-bg); color: var(--dsw-alias-toast-label, #fff);\n  box-shadow: var(--dsw-shadow-lv3); font-size: 14px; line-height: 22px; pointer-events: auto; animation: tb-appear 0.16s ease-out;\n}\n.tb-toast[data-tone='success'] > .tb-icon { color: var(--dsw-alias-state-success-primary); }\n.tb-toast[data-tone='warning'] > .tb-icon { color: var(--dsw-alias-state-warn-primary); }\n.tb-toast[data-tone='info'] { border: 1px solid var(--tb-border); background: var(--dsw-alias-bg-layer-2); color: var(--tb-secondary); font-size: 13px; line-height: 20px; }\n/* It would lie over the top of the dialog, and can wait. */\nbody:has([role='dialog']) .tb-toast[data-tone='info'] { display: none; }\n.tb-toast-text { display: grid; gap: 4px; min-width: 0; overflow-wrap: anywhere; }\n.tb-toast button { display: inline-flex; flex: none; padding: 0 3px; border: 0; border-radius: 4px; background: none; font: inherit; cursor: pointer; }\n.tb-toast-action, .tb-toast .tb-link { color: var(--dsw-static-deepseek-400); }\n.tb-toast-close { color: inherit; opacity: 0.6; }\n.tb-toast button:hover { opacity: 0.8; }\n@keyframes tb-appear { from { opacity: 0; } }\n";

// src/frame/events.ts
var import_react8 = require("react");
var FIRST_RETRY_MS = 500;
var LAST_RETRY_MS = 3e4;
var bus = new EventTarget();
var socket;
function onEvent(type, listener) {
  const forward = (event) => listener(event.detail);
  bus.addEventListener(type, forward);
  return () => bus.removeEventListener(type, forward);
}
function useEvent(type, listener) {
  const latest = (0, import_react8.useRef)(listener);
  latest.current = listener;
  (0, import_react8.useEffect)(() => onEvent(type, (event) => latest.current(event)), [type]);
}
function emit(type, detail) {
  bus.dispatchEvent(new CustomEvent(type, { detail }));
}
var refetch = () => emit("refetch");
function connect() {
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
var DISMISSED = "dsh-takeback.dismissed";
var TONES = { installing: "progress", "over-budget": "info" };
var status = new Store(void 0);
var useStatus = () => useStore(status);
var useReady = () => useStatus()?.ready === true;
var dismissed = () => JSON.parse(sessionStorage.getItem(DISMISSED) ?? "[]");
function tell(problem) {
  if (dismissed().includes(problem.message)) return;
  const onDismiss = () => sessionStorage.setItem(DISMISSED, JSON.stringify([...dismissed(), problem.message]));
  const tone = TONES[problem.code] ?? "warning";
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
      if (signal.aborted) return;
      if (!now) {
        disconnect ??= connect();
        return;
      }
      show(now);
      after = now.ready ? void 0 : now.revision;
    } while (after !== void 0);
  }
  const stops = [
    onEvent("connected", ask2),
    onEvent("disconnected", ask2),
    onEvent("problem", ({ problem }) => {
      const withdraw = tell(problem);
      if (problem.code === "over-budget") told.push(withdraw);
    }),
    // Covering a folder ends the notice that it is over the budget.
    onEvent("settings.changed", ask2),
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

// src/host/toolRows.ts
var import_react9 = require("react");
var MARK = "[data-chat-call-id]";
var ROW = `${MARK}:not(${MARK} *, [data-sidebar-right-session] *)`;
var callIdOf = (row) => row.dataset.chatCallId;
var holdsRow = (node) => node instanceof Element && (node.matches(MARK) || node.querySelector(MARK) !== null);
function useToolRows() {
  const [rows, setRows] = (0, import_react9.useState)([]);
  (0, import_react9.useEffect)(() => {
    const find = () => setRows([...document.querySelectorAll(ROW)]);
    const observer = new MutationObserver((records) => {
      if (records.some(({ addedNodes, removedNodes }) => [...addedNodes, ...removedNodes].some(holdsRow))) find();
    });
    observer.observe(document.body, { childList: true, subtree: true });
    find();
    return () => observer.disconnect();
  }, []);
  return rows;
}

// src/frame/query.ts
var import_react10 = require("react");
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
  const query = (0, import_react10.useMemo)(() => {
    if (!queries.has(key)) queries.set(key, new Query(key, () => call(op, request), events));
    return queries.get(key);
  }, [key]);
  return (0, import_react10.useSyncExternalStore)(query.subscribe, query.state.getSnapshot);
}

// src/frame/WindowedList.tsx
var import_react11 = require("react");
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
  const scroller = (0, import_react11.useRef)(null);
  const heights = (0, import_react11.useRef)(/* @__PURE__ */ new Map()).current;
  const wantsFocus = (0, import_react11.useRef)(false);
  const hadFocus = (0, import_react11.useRef)(false);
  const [measured, setMeasured] = (0, import_react11.useState)(0);
  const [scrollTop, setScrollTop] = (0, import_react11.useState)(0);
  const [activeKey, setActiveKey] = (0, import_react11.useState)();
  const keys = (0, import_react11.useMemo)(() => items.map(itemKey), [items]);
  const tops = (0, import_react11.useMemo)(() => {
    const sums = [0];
    for (const key of keys) sums.push(sums[sums.length - 1] + (heights.get(key) ?? rowHeight));
    return sums;
  }, [keys, measured]);
  const active = (0, import_react11.useMemo)(() => Math.max(keys.indexOf(activeKey), 0), [keys, activeKey]);
  const first = rowAt(tops, scrollTop - OVERSCAN_PX);
  const last = Math.min(rowAt(tops, scrollTop + window.innerHeight + OVERSCAN_PX), items.length - 1);
  const drawn = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  if (active < first) drawn.unshift(active);
  if (active > last && items.length > 0) drawn.push(active);
  (0, import_react11.useLayoutEffect)(() => {
    const rows = [...scroller.current.querySelectorAll(":scope > div > [data-index]")];
    if (hadFocus.current && document.activeElement === document.body && keys[active] === activeKey) wantsFocus.current = true;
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
      onFocus: () => hadFocus.current = true,
      onBlur: () => hadFocus.current = false,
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

// src/recall/Archived.tsx
var import_dsh_client_ui_primitives7 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react20 = require("react");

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
  backToHere: { en: "Back to here", zh: "回到这一步" },
  step: { en: "Step {number}", zh: "第 {number} 步" },
  toEarlierStep: { en: "Use the step before…", zh: "改用更早的一步…" },
  toMessage: { en: "Recall its message…", zh: "撤回所属消息…" },
  "title.message": { en: "Recall this message?", zh: "撤回这条消息？" },
  "title.step": { en: "Go back to before step {number}?", zh: "回到第 {number} 步之前？" },
  "title.onlyMessage": { en: "Take back just this message’s changes?", zh: "只撤回这条消息的改动？" },
  "title.onlyStep": { en: "Take back just step {number}?", zh: "只撤回第 {number} 步？" },
  "title.edit": { en: "Replace this message?", zh: "替换这条消息？" },
  "title.checkpoint": { en: "Go back to this checkpoint?", zh: "回到这个检查点？" },
  "title.version": { en: "Bring the files along?", zh: "把文件也切换过来？" },
  "title.undo": { en: "Undo this?", zh: "撤销这次操作？" },
  scope: { en: "What goes back", zh: "撤回范围" },
  "scope.both": { en: "Files and conversation", zh: "文件和对话" },
  "scope.files": { en: "Files only", zh: "仅文件" },
  "scope.conversation": { en: "Conversation only", zh: "仅对话" },
  "scope.only": { en: "Just this one", zh: "仅此一项" },
  "effect.both": { en: "The conversation and these files go back to just before it.", zh: "对话和以下文件将回到这条消息之前。" },
  "effect.step": { en: "The conversation and these files go back, and the agent waits for you.", zh: "对话和以下文件将回到这一步之前，之后智能体会等待你的指示。" },
  "effect.only": { en: "These changes go back. All later work stays, as does the conversation.", zh: "以下改动将被还原，之后的工作和对话保持不变。" },
  "effect.files": { en: "These files go back. The conversation stays as it is.", zh: "以下文件将被还原，对话保持不变。" },
  "effect.conversation": { en: "The conversation goes back. No file changes.", zh: "对话将回退，文件不会改动。" },
  "effect.git": { en: "Only git goes back. The files and the conversation stay as they are.", zh: "只还原 git，文件和对话保持不变。" },
  "effect.conversationAndGit": { en: "The conversation and git go back.", zh: "对话和 git 将回退。" },
  "effect.undo": { en: "The conversation and these files return to how they were.", zh: "对话和以下文件将恢复原状。" },
  "effect.version": { en: "These files return to how this version left them.", zh: "以下文件将恢复为离开此版本时的状态。" },
  nothingChanged: { en: "No file needs to change.", zh: "没有需要改动的文件。" },
  noneGoesBack: { en: "No file will go back.", zh: "没有文件会被还原。" },
  copy: { en: "Copy", zh: "复制" },
  copyOne: { en: "Copy {command}", zh: "复制 {command}" },
  copied: { en: "Copied", zh: "已复制" },
  notCopied: { en: "Not copied; select it instead", zh: "未能复制，请手动选取" },
  undoable: { en: "You can undo this.", zh: "此操作可以撤销。" },
  planning: { en: "Comparing files…", zh: "正在比较文件…" },
  applying: { en: "Going back…", zh: "正在回退…" },
  progress: { en: "{done} of {total}", zh: "{done} / {total}" },
  stale: { en: "Files have changed in the meantime. This is the new plan; nothing has been done yet.", zh: "文件在此期间发生了变化。以下是新的计划，尚未执行任何操作。" },
  staleWithGit: {
    en: "Files or git have changed in the meantime. This is the new plan; nothing has been done yet.",
    zh: "文件或 git 在此期间发生了变化。以下是新的计划，尚未执行任何操作。"
  },
  staleAtApply: {
    en: "{cause} This is the new plan; nothing has been done yet. If a file keeps changing, untick it.",
    zh: "{cause}以下是新的计划，尚未执行任何操作。如果某个文件不断变化，可以取消勾选它。"
  },
  undoHasMore: {
    en: "Things are no longer as the recall left them. This is all that an undo does; nothing has been done yet.",
    zh: "当前状态已与撤回刚完成时不同。以下是撤销将执行的全部内容，尚未执行任何操作。"
  },
  outcomeUnknown: { en: "{cause} It is not known whether this was done. History will show it.", zh: "{cause}无法确定此操作是否已完成，稍后可在历史中查看。" },
  expired: { en: "The plan had expired. This is the new one; nothing has been done yet.", zh: "原计划已过期。以下是新的计划，尚未执行任何操作。" },
  neededToo: { en: "Some paths stay ticked because the chosen ones cannot go back without them.", zh: "部分路径保持勾选，因为所选文件必须与它们一起还原。" },
  acknowledge: { en: "I understand, and want to go on", zh: "我已了解，仍要继续" },
  busy: { en: "Work is still going on in this workspace:", zh: "此工作区仍有任务在运行：" },
  leftRunning: { en: ["This goes on running, unless you stop it:", "These go on running, unless you stop them:"], zh: "除非你停止，以下任务将继续运行：" },
  reportsBack: { en: "Results go to the original conversation, which stays in the list.", zh: "结果将发往原对话，原对话仍保留在列表中。" },
  recallBesideJobs: { en: ["Recall and leave it running", "Recall and leave them running"], zh: "撤回并保持运行" },
  undoBesideJobs: { en: ["Undo and leave it running", "Undo and leave them running"], zh: "撤销并保持运行" },
  stop: { en: ["Stop it", "Stop them"], zh: "停止" },
  checkAgain: { en: "Check again", zh: "重新检查" },
  thisConversation: { en: "this conversation", zh: "当前对话" },
  "blocker.turn": { en: "A turn in {name}", zh: "进行中的一轮对话：{name}" },
  "blocker.subagent": { en: "Subagent: {name}", zh: "子智能体：{name}" },
  "blocker.job": { en: "Background job: {name}", zh: "后台任务：{name}" },
  "blocker.process": { en: "Another DSH process: {name}", zh: "另一个 DSH 进程：{name}" },
  othersKept: {
    en: ["Other changes in {count} file are kept.", "Other changes in {count} files are kept."],
    zh: "{count} 个文件中的其他改动将被保留。"
  },
  othersGo: {
    en: ["Other changes in {count} file go back too.", "Other changes in {count} files go back too."],
    zh: "{count} 个文件中的其他改动也会被撤掉。"
  },
  othersUnsure: {
    en: ["Changes in {count} file that may not be the agent’s go back too.", "Changes in {count} files that may not be the agent’s go back too."],
    zh: "{count} 个文件中可能并非智能体所做的改动也会被撤掉。"
  },
  othersInGitKept: { en: "Other changes in git are kept.", zh: "git 中的其他改动将被保留。" },
  othersInGitGo: { en: "Other changes in git go back too.", zh: "git 中的其他改动也会被撤掉。" },
  othersInGitStay: { en: "Other changes in git go back only if git does.", zh: "git 中的其他改动只在还原 git 时才会被撤掉。" },
  takeEverything: { en: "Take back everything", zh: "全部撤回" },
  overlapWithAgent: {
    en: [
      "Changes overlap in {paths}. It stays as it is, so the agent’s change to it stays too.",
      "Changes overlap in {paths}. They stay as they are, so the agent’s changes to them stay too."
    ],
    zh: "{paths} 中的改动相互重叠。文件保持原样，智能体对其所做的改动也会保留。"
  },
  overlap: {
    en: ["Changes overlap in {paths}. It stays as it is, and none of it goes back.", "Changes overlap in {paths}. They stay as they are, and none of them goes back."],
    zh: "{paths} 中的改动相互重叠。文件保持原样，不会被还原。"
  },
  comma: { en: ", ", zh: "、" },
  "section.agent": { en: "The agent’s changes", zh: "智能体的改动" },
  "section.others": { en: "Other changes, which go back too", zh: "其他改动，也将被撤掉" },
  "section.kept": { en: "Kept", zh: "保留" },
  "section.uncovered": { en: "Not covered, does not go back", zh: "未纳入保护，不会还原" },
  "section.ignored": { en: "Ignored by git, goes back only if ticked", zh: "被 git 忽略，勾选后才会还原" },
  "section.outside": { en: "Outside the workspace", zh: "工作区之外" },
  "section.inside": { en: "In the workspace", zh: "工作区之内" },
  "by.other-session": { en: "by another session", zh: "其他会话所改" },
  "by.outside": { en: "not by the agent", zh: "非智能体所改" },
  "by.job": { en: "by a background job or you", zh: "后台任务或你所改" },
  "by.mixed": { en: "by the agent and others", zh: "智能体与他人都改过" },
  "by.unknown": { en: "not known by whom", zh: "改动来源不明" },
  "by.later": { en: "by the agent’s other work", zh: "智能体的其他工作所改" },
  merged: { en: "in part", zh: "部分还原" },
  files: { en: "Files", zh: "文件" },
  allFiles: { en: "All files", zh: "全部文件" },
  willBe: { en: "Will be", zh: "将会" },
  noneChosen: { en: "No file chosen", zh: "未选择文件" },
  fileCount: { en: ["{count} file", "{count} files"], zh: "{count} 个文件" },
  "count.modify": { en: "{count} modified", zh: "修改 {count} 个" },
  "count.restore": { en: "{count} restored", zh: "恢复 {count} 个" },
  "count.delete": { en: "{count} deleted", zh: "删除 {count} 个" },
  "action.modify": { en: "Modified", zh: "修改" },
  "action.restore": { en: "Restored", zh: "恢复" },
  "action.delete": { en: "Deleted", zh: "删除" },
  leftAlone: { en: "Left as is", zh: "不改动" },
  staysDeleted: { en: "Stays deleted", zh: "不恢复" },
  git: { en: "Git", zh: "Git" },
  "git.choose": { en: "Put git back too", zh: "同时还原 git" },
  "git.changes": { en: "Changes in git", zh: "git 中的改动" },
  "git.going": { en: ["{count} change goes back", "{count} changes go back"], zh: "撤回 {count} 项改动" },
  "git.staying": { en: ["{count} change stays", "{count} changes stay"], zh: "保留 {count} 项改动" },
  "git.rowGoes": { en: "Taken back", zh: "撤回" },
  "git.rowStays": { en: "Stays", zh: "保留" },
  "git.in": { en: "in {path}", zh: "位于 {path}" },
  "git.tagCount": { en: "{count} tags", zh: "{count} 个标签" },
  "git.branchCount": { en: "{count} branches", zh: "{count} 个分支" },
  "git.goes": { en: "Git goes back.", zh: "git 将被还原。" },
  "git.goesInPart": { en: "Git goes back in part.", zh: "git 将被部分还原。" },
  "git.stays": { en: "Git stays as it is.", zh: "git 保持不变。" },
  "git.wentBack": { en: "Git went back.", zh: "已还原 git。" },
  "git.wentBackToo": { en: "Git went back too.", zh: "git 也已还原。" },
  "git.stayed": { en: "In git this stays: {what}", zh: "git 中保持不变：{what}" },
  "git.included": { en: "with git", zh: "含 git" },
  "since.same": { en: "unchanged", zh: "没有变化" },
  "since.changed": { en: "has changed", zh: "已被改动" },
  "since.deleted": { en: "was deleted", zh: "已被删除" },
  "since.added": { en: "is new", zh: "新出现" },
  "since.unknown": { en: "may have changed", zh: "可能已被改动" },
  rebuildable: { en: "Can be rebuilt", zh: "可以重新生成" },
  "reason.excluded": { en: "Excluded", zh: "已排除" },
  "reason.repository": { en: "Version control’s own data", zh: "版本控制自身的数据" },
  "reason.too-large": { en: "Over the size limit", zh: "超过大小上限" },
  "reason.unreadable": { en: "Could not be read", zh: "无法读取" },
  "reason.special": { en: "Not a regular file", zh: "不是普通文件" },
  "reason.unstable": { en: "Kept changing while it was read", zh: "读取期间不断变化" },
  "reason.ignored-folder": { en: "Ignored by git and not stored", zh: "被 git 忽略，且未保存" },
  "reason.ignored-large": { en: "Ignored by git, and over the budget", zh: "被 git 忽略，且超出配额" },
  "reason.ignored": { en: "Tick to include it", zh: "勾选后一并还原" },
  "reason.elsewhere": { en: "Not by the agent; tick to include it", zh: "非智能体所改，勾选后一并还原" },
  "reason.outside": { en: "Not stored", zh: "未保存" },
  "reason.not-recorded": { en: "Not recorded in the checkpoint", zh: "检查点中没有记录" },
  "reason.in-the-way": { en: "Something not covered is in its way", zh: "被未覆盖的内容挡住" },
  "reason.kept": { en: "changed at another time", zh: "在其他时间改动" },
  "reason.conflict": { en: "the changes overlap", zh: "改动相互重叠" },
  "reason.incomplete": { en: "Part of a database that is not all stored", zh: "所属数据库未完整保存" },
  "reason.in-use": { en: "A program has this database open", zh: "有程序正在使用此数据库" },
  "reason.being-written": { en: "A program is writing to it; tick to include it", zh: "有程序正在写入，勾选后一并还原" },
  "reason.moved": { en: "Seems moved here from a place that was not stored", zh: "似乎是从未保存的位置移动而来" },
  "reason.mounted": { en: "Another file system is or was mounted here", zh: "此处挂载着或曾挂载其他文件系统" },
  "reason.worktree": { en: "A git worktree or submodule that was added", zh: "新增的 git 工作树或子模块" },
  "reason.over-limit": { en: "Past the workspace’s limits", zh: "超出工作区上限" },
  "reason.changed-early": { en: "Changed before it could be stored", zh: "保存之前已被改动" },
  "reason.changed-often": { en: "Large, and not stored at every step", zh: "文件较大，未在每一步都保存" },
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
  steppedBack: { en: "Back before step {number}.", zh: "已回到第 {number} 步之前。" },
  replaced: { en: "Message replaced.", zh: "消息已替换。" },
  undone: { en: "Undone.", zh: "已撤销。" },
  wentBack: { en: ["{count} file went back.", "{count} files went back."], zh: "已还原 {count} 个文件。" },
  noneWentBack: { en: "No file went back.", zh: "没有文件被还原。" },
  lostAttachment: { en: "{name} could not be attached again: {cause}", zh: "无法重新附加 {name}：{cause}" },
  notOpened: { en: "The conversation could not be opened here: {cause}", zh: "无法在此打开对话：{cause}" },
  movedElsewhere: { en: "Another window has moved this conversation to another version.", zh: "另一个窗口已将此对话切换到其他版本。" },
  textComesAlong: { en: "What you were typing comes along.", zh: "你正在输入的内容会一并带上。" },
  follow: { en: "Continue here", zh: "在此继续" },
  copyDraft: { en: "Copy my draft", zh: "复制我的草稿" },
  versions: { en: "Versions", zh: "版本" },
  previousVersion: { en: "Previous version", zh: "上一个版本" },
  nextVersion: { en: "Next version", zh: "下一个版本" },
  switched: { en: "Version {number} of {count}. No file was changed.", zh: "第 {number} 个版本，共 {count} 个。文件没有改动。" },
  otherFiles: { en: "The files on disk are those of another version.", zh: "磁盘上的文件属于另一个版本。" },
  bringFiles: { en: "Bring the files along…", zh: "同时切换文件…" },
  archived: { en: "Archived", zh: "已归档" },
  archivedIntro: {
    en: "A recall archives the original conversation, whole. Showing one again changes no file.",
    zh: "撤回会把原对话完整归档。重新显示不会改动任何文件。"
  },
  noneArchived: { en: "No session is archived.", zh: "没有已归档的会话。" },
  showAgain: { en: "Show again", zh: "重新显示" },
  unarchived: { en: "The session is back in the list. No file was changed.", zh: "会话已回到列表中。文件没有改动。" },
  commandRunning: { en: "Running…", zh: "执行中…" },
  history: { en: "History", zh: "历史" },
  noHistory: { en: "Each message that you send gets a checkpoint here.", zh: "你发送的每条消息都会在这里留下一个检查点。" },
  checkpointName: { en: "Name a checkpoint of the files as they are now", zh: "为文件的当前状态命名一个检查点" },
  saveCheckpoint: { en: "Save checkpoint", zh: "保存检查点" },
  "kind.message": { en: "Message", zh: "消息" },
  "kind.named": { en: "Checkpoint", zh: "检查点" },
  "kind.recall": { en: "Recalled", zh: "已撤回" },
  "kind.step": { en: "Recalled a step", zh: "已撤回步骤" },
  "kind.undo": { en: "Undone", zh: "已撤销" },
  filesChanged: { en: ["{count} file changed", "{count} files changed"], zh: "改动了 {count} 个文件" },
  stepCount: { en: ["{count} step", "{count} steps"], zh: "{count} 步" },
  "did.added": { en: "Added", zh: "新增" },
  "did.modified": { en: "Modified", zh: "修改" },
  "did.deleted": { en: "Deleted", zh: "删除" },
  outside: { en: "outside", zh: "工作区外" },
  more: { en: "and {count} more", zh: "另有 {count} 个" },
  pending: { en: "Saving…", zh: "保存中…" },
  goBack: { en: "Go back…", zh: "回到此处…" },
  undoAsk: { en: "Undo…", zh: "撤销…" }
});

// src/recall/drafts.ts
var EMPTY = { text: "", files: [] };
var recalledFiles = /* @__PURE__ */ new WeakSet();
function hashOf(text) {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash, 31) + text.charCodeAt(index) | 0;
  return hash;
}
function recalledLength(sessionId, text) {
  const mark = recalledMark(sessionId);
  if (!mark || text.length !== mark.length && text[mark.length] !== "\n") return 0;
  return hashOf(text.slice(0, mark.length)) === mark.hash ? mark.length : 0;
}
function typedIn(sessionId) {
  const { text, files } = readComposer(sessionId);
  const length = recalledLength(sessionId, text);
  return { text: length > 0 ? text.slice(length).trimStart() : text, files: files.filter((file) => !recalledFiles.has(file)) };
}
function forgetIfRewritten(sessionId) {
  let before = readComposer(sessionId).text;
  return () => {
    const { text } = readComposer(sessionId);
    if (text !== before && recalledLength(sessionId, text) === 0) setRecalledMark(sessionId, null);
    before = text;
  };
}
async function leaving(sessionId, request) {
  if (currentSession() !== sessionId) return [await request(), EMPTY];
  let typed = typedIn(sessionId);
  const unsubscribe = onComposerChange(sessionId, () => {
    if (currentSession() === sessionId) typed = typedIn(sessionId);
  });
  const answer2 = await request().finally(unsubscribe);
  return [answer2, typed];
}
var holds = (whole, part) => part.trim() === "" || `
${whole}
`.includes(`
${part}
`);
function join(first, second) {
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
    const earlier = typedIn(sessionId).text;
    const kept = typed.text.includes(earlier) ? present.text.slice(0, present.text.length - earlier.length).trimEnd() : present.text;
    const text = join(join(recalled.text, kept), typed.text);
    const files = [...recalled.files, ...typed.files].filter((file) => !present.files.includes(file));
    writeComposer(sessionId, { text, files });
    for (const file of recalled.files) recalledFiles.add(file);
    if (!holds(typed.text, recalled.text)) setRecalledMark(sessionId, { length: recalled.text.length, hash: hashOf(recalled.text) });
  } catch (failure) {
    const text = join(recalled.text, typed.text);
    const action = text ? { label: t("copyDraft"), run: () => (0, import_dsh_client_ui_primitives3.writeClipboard)(text) } : void 0;
    toast(t("notOpened", { cause: errorText(failure) }), { tone: "warning", sticky: true, action });
  }
}

// src/recall/otherPages.ts
var import_react12 = require("react");

// src/recall/wire.ts
var MOVES = ["recall.completed", "version.switched"];

// src/recall/otherPages.ts
var LATEST = "recall";
var JUST_LEFT_MS = 1e4;
var shown = /* @__PURE__ */ new Map();
var ownMoves = /* @__PURE__ */ new Set();
var underWay;
function markAsOwn(from, request) {
  underWay = request.then(({ sessionId }) => sessionId !== from && ownMoves.add(sessionId), () => void 0);
  return request;
}
function noteEdit(sessionId, messageId, text) {
  const edits = shown.get(sessionId)?.edits;
  if (text === void 0) edits?.delete(messageId);
  else edits?.set(messageId, text);
}
function ComposerWatch({ sessionId }) {
  (0, import_react12.useEffect)(() => {
    const unsent = { typed: typedIn(sessionId), edits: /* @__PURE__ */ new Map() };
    shown.set(sessionId, unsent);
    const forget = forgetIfRewritten(sessionId);
    const unsubscribe = onComposerChange(sessionId, () => {
      if (currentSession() !== sessionId) return;
      forget();
      unsent.typed = typedIn(sessionId);
    });
    return () => {
      unsubscribe();
      setTimeout(() => shown.get(sessionId) === unsent && shown.delete(sessionId), JUST_LEFT_MS);
    };
  }, [sessionId]);
  return null;
}
async function follow(left, { typed, edits }) {
  const text = [...edits.values(), typed.text].filter((part) => part.trim() !== "").join("\n\n");
  const { sessionId } = await call("versions/current", { sessionId: left }).catch((failure) => {
    offerToFollow(left, { typed, edits });
    throw failure;
  });
  await moveTo(sessionId, { ...typed, text }, null);
}
function offerToFollow(left, unsent) {
  const hasText = unsent.edits.size > 0 || unsent.typed.text.trim() !== "";
  const text = hasText ? `${t("movedElsewhere")} ${t("textComesAlong")}` : t("movedElsewhere");
  toast(text, { key: hasText ? `left:${left}` : LATEST, sticky: true, action: { label: t("follow"), run: () => follow(left, unsent) } });
}
function followOtherPages() {
  async function onMoved({ sessionId, shownSessionId }) {
    if (shownSessionId === sessionId) return;
    const unsent = shown.get(sessionId);
    await underWay;
    if (!ownMoves.delete(shownSessionId) && unsent) offerToFollow(sessionId, unsent);
  }
  for (const type of MOVES) whileLoaded(() => onEvent(type, onMoved));
}

// src/recall/outcome.ts
var DECLINED = ["stale", "busy", "bad-request"];
var WAITS_MS = [0, 500, 1e3, 2e3, 4e3, 8e3, 15e3, 3e4];
async function carryOut(order) {
  try {
    return await ("undoes" in order ? call("recall/undo", { operationId: order.undoes }) : call("recall/apply", order));
  } catch (failure) {
    if (DECLINED.includes(errorCode(failure))) throw failure;
    for (const wait of WAITS_MS) {
      await new Promise((resolve) => setTimeout(resolve, wait));
      try {
        return await call("recall/outcome", "undoes" in order ? order : { planId: order.planId });
      } catch (second) {
        if (errorCode(second) === "not-found") throw failure;
      }
    }
    throw new Error(t("outcomeUnknown", { cause: errorText(failure) }));
  }
}

// src/recall/plan/Git.tsx
var import_react13 = require("react");

// src/recall/diff/DiffView.tsx
var import_jsx_runtime7 = require("react/jsx-runtime");
var LONGEST_LINE = 2e3;
function Indented({ depth, children }) {
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("div", { style: { "--tb-depth": Math.min(depth, 6) }, children });
}
function LineCounts({ diff }) {
  if (diff?.kind !== "text") return null;
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { className: "tb-line-counts", children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { "data-action": "restore", children: [
      "+",
      diff.added
    ] }),
    " ",
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { "data-action": "delete", children: [
      "−",
      diff.removed
    ] })
  ] });
}
function DiffView({ row, chosen = true }) {
  switch (row.type) {
    case "summary":
      return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "tb-diff tb-diff-summary", children: [
        row.text === void 0 && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Spinner, {}),
        row.text ?? common("loading")
      ] });
    case "hunk":
      return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("div", { className: "tb-diff tb-diff-head", children: t("hunk", { line: row.line }) });
    case "line":
      return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { className: "tb-diff tb-diff-line", "data-sign": row.sign, "data-chosen": chosen, children: [
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("span", { "aria-hidden": true, children: row.number }),
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("span", { children: row.sign.replace("-", "−") }),
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("code", { children: row.text.length > LONGEST_LINE ? `${row.text.slice(0, LONGEST_LINE)}…` : row.text })
      ] });
  }
}

// src/recall/plan/gitRows.ts
var MOST_UNFOLDED = 5;
var foldsAs = ({ what, commits }) => (what === "tag" || what === "branch") && commits.length === 0 && what;
function* layOutGit(changes, opened) {
  const groups = /* @__PURE__ */ new Map();
  for (const [index, change2] of changes.entries()) {
    const { path, what, by, reason } = change2;
    const key = JSON.stringify(foldsAs(change2) ? [path, what, by, reason?.message] : index);
    if (!groups.get(key)?.push(change2)) groups.set(key, [change2]);
  }
  for (const [key, members] of groups) {
    const open = opened.has(key);
    const what = members.length > MOST_UNFOLDED && foldsAs(members[0]);
    if (what) yield { type: "group", key, depth: 0, change: members[0], open, what, count: members.length };
    if (what && !open) continue;
    for (const [index, change2] of members.entries()) {
      const own = `${key}:${index}`;
      yield { type: "change", key: own, depth: what ? 1 : 0, change: change2, open: opened.has(own) };
    }
  }
}

// src/recall/plan/Git.tsx
var import_jsx_runtime8 = require("react/jsx-runtime");
var FIRST_SUBJECTS = 3;
var MOST_NAMED = 3;
var isBranchChange = ({ code }) => code === "branch-changed";
var staysInGit = ({ code }) => code === "repository-stays";
var gitGoesBack = ({ repository }) => repository.some(({ chosen }) => chosen);
function gitVerdict({ repository }) {
  if (repository.length === 0) return "";
  const going = repository.filter(({ chosen }) => chosen).length;
  return t(going === 0 ? "git.stays" : going < repository.length ? "git.goesInPart" : "git.goes");
}
function StaysInGit({ warnings }) {
  if (warnings.length === 0) return null;
  const names = warnings.flatMap(({ causes }) => causes?.what ?? []).slice(0, MOST_NAMED).map((what) => visible(noticeText(what)));
  const rest = Number(warnings.at(-1).values?.count ?? warnings.length) - names.length;
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("div", { children: t("git.stayed", { what: names.join(t("comma")) + (rest > 0 ? ` ${t("more", { count: rest })}` : "") }) });
}
function BranchChange({ warning }) {
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Banner, { tone: "warning", children: /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("strong", { className: "tb-losses", children: visible(noticeText(warning)) }) });
}
function Facts({ text, change: { path, by, chosen } }) {
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)(import_jsx_runtime8.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { className: "tb-clip", title: text, children: text }),
    path !== "." && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { className: "tb-clip tb-muted", title: visible(path), children: t("git.in", { path: visible(path) }) }),
    by !== "agent" && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { className: "tb-tag", children: t(`by.${by}`) }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { className: "tb-grow" }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { className: "tb-row-note", "data-action": chosen ? "modify" : void 0, children: t(chosen ? "git.rowGoes" : "git.rowStays") })
  ] });
}
function Subjects({ change: { commits, summary }, open, toggle }) {
  const subjects = (open ? commits : commits.slice(0, FIRST_SUBJECTS)).map(visible);
  const rest = Math.max(Number(summary.values?.count ?? 0), commits.length) - subjects.length;
  const more = t("more", { count: rest });
  if (subjects.length === 0) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("div", { className: "tb-git-detail", children: [
    subjects.map((subject, index) => /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("div", { className: "tb-git-subject tb-clip", title: subject.slice(0, 1e3), children: subject.slice(0, 400) }, index)),
    subjects.length < commits.length ? /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("button", { type: "button", className: "tb-link", onClick: toggle, children: more }) : rest > 0 && more
  ] });
}
function GitRowView({ row, toggle }) {
  const { change: change2, open, depth } = row;
  const { reason, possible, summary } = change2;
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)(Indented, { depth, children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("div", { className: `tb-row tb-row-git-${row.type}`, children: [
      /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { className: "tb-no-box" }),
      row.type === "group" ? /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("button", { type: "button", "aria-expanded": open, onClick: toggle, children: [
        /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Facts, { text: t(`git.${row.what}Count`, { count: row.count }), change: change2 }),
        /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Icon, { name: open ? "ChevronDown" : "ChevronRight", size: 12 })
      ] }) : /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Facts, { text: visible(noticeText(summary)), change: change2 })
    ] }),
    reason && depth === 0 && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("div", { className: "tb-git-detail", "data-possible": possible, children: visible(noticeText(reason)) }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Subjects, { change: change2, open, toggle })
  ] });
}
function Git({ changes, ticked, setTicked }) {
  const [opened, setOpened] = (0, import_react13.useState)(/* @__PURE__ */ new Set());
  const rows = (0, import_react13.useMemo)(() => [...layOutGit(changes, opened)], [changes, opened]);
  const canGo = changes.some(({ reason }) => !reason);
  const going = changes.filter(({ chosen }) => chosen).length;
  function toggle(key) {
    const next = new Set(opened);
    if (!next.delete(key)) next.add(key);
    setOpened(next);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("div", { className: "tb-files tb-git", role: "group", "aria-label": t("git"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("div", { className: "tb-files-head", children: [
      /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Checkbox, { checked: ticked && canGo, disabled: !canGo, onChange: setTicked, children: t("git.choose") }),
      /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { className: "tb-grow" }),
      going > 0 && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { "data-action": "modify", children: t("git.going", { count: going }) }),
      going < changes.length && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { children: t("git.staying", { count: changes.length - going }) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(WindowedList, { label: t("git.changes"), items: rows, itemKey: ({ key }) => key, rowHeight: 30, children: (row) => /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(GitRowView, { row, toggle: () => toggle(row.key) }) })
  ] });
}

// src/recall/plan/Lasting.tsx
var import_dsh_client_ui_primitives4 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react14 = require("react");
var import_jsx_runtime9 = require("react/jsx-runtime");
var isLoss = ({ code }) => code === "lost";
var isAboutPackages = ({ code }) => code === "dependencies";
var isLasting = (warning) => isLoss(warning) || isAboutPackages(warning);
function Command({ command }) {
  const [label, setLabel] = (0, import_react14.useState)("copy");
  const copy = async () => setLabel(await (0, import_dsh_client_ui_primitives4.writeClipboard)(command) ? "copied" : "notCopied");
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("span", { className: "tb-to-run", children: [
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("code", { children: command }),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("button", { type: "button", className: "tb-link", "aria-label": t("copyOne", { command }), onClick: copy, children: /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { "aria-live": "polite", children: t(label) }) })
  ] });
}
function Sentence({ warning }) {
  const text = visible(noticeText(warning));
  const command = warning.values?.command;
  if (!command || !text.endsWith(command)) return /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("div", { children: text });
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("div", { children: [
    text.slice(0, -command.length),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Command, { command })
  ] });
}
function Sentences({ warnings }) {
  return warnings.map((warning) => /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Sentence, { warning }, warning.message));
}
function Lasting({ losses, packages }) {
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)(import_jsx_runtime9.Fragment, { children: [
    losses.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Banner, { tone: "error", children: /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("strong", { className: "tb-losses", children: /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Sentences, { warnings: losses }) }) }),
    packages.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Banner, { tone: "warning", children: /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Sentences, { warnings: packages }) })
  ] });
}

// src/recall/plan/PlanDialog.tsx
var import_dsh_client_ui_primitives6 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react19 = require("react");

// src/recall/question.ts
var aboutStep = (sessionId, step) => ({ purpose: "step", sessionId, target: { stepId: step.id }, step });
var toolsOf = ({ tools }) => [...new Set(tools)].join(", ");

// src/recall/plan/Blockers.tsx
var import_dsh_client_ui_primitives5 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react15 = require("react");
var import_jsx_runtime10 = require("react/jsx-runtime");
function Blockers({ sessionId, blockers, leftRunning, onChange, children }) {
  const [stopping, setStopping] = (0, import_react15.useState)(false);
  const sessions = () => sessionList().getSnapshot().byId;
  (0, import_react15.useEffect)(() => {
    if (stopping) return;
    const running = () => blockers.filter((blocker) => sessions()[blocker.sessionId]?.running).length;
    let before = running();
    return sessionList().subscribe(() => {
      if (running() < before) onChange();
      before = running();
    });
  }, [blockers, stopping]);
  async function stop() {
    setStopping(true);
    await call("recall/stop", { sessionId, leaveJobs: !leftRunning }).catch(toastError);
    setStopping(false);
    onChange();
  }
  function name2({ kind, label, sessionId: owner }) {
    if (kind !== "turn") return label;
    return owner === sessionId ? t("thisConversation") : sessions()[owner]?.displayTitle ?? label;
  }
  const stoppable = blockers.filter((blocker) => blocker.stoppable).length;
  const action = /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(import_dsh_client_ui_primitives5.Button, { variant: "outline", size: "sm", disabled: stopping, icon: stopping ? /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Spinner, {}) : void 0, onClick: stoppable ? stop : onChange, children: stoppable ? t("stop", { count: stoppable }) : t("checkAgain") });
  return /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)(Banner, { tone: leftRunning ? "info" : "warning", action, children: [
    leftRunning ? t("leftRunning", { count: blockers.length }) : t("busy"),
    /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("ul", { children: blockers.map((blocker, index) => /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("li", { className: "tb-clip", title: name2(blocker), children: t(`blocker.${blocker.kind}`, { name: name2(blocker) }) }, index)) }),
    children
  ] });
}

// src/recall/plan/Files.tsx
var import_react16 = require("react");

// src/recall/diff/Path.tsx
var import_jsx_runtime11 = require("react/jsx-runtime");
var isOutside = ({ path }) => /^(\/|[A-Z]:\/|\\\\)/.test(path);
function Path({ path, folder }) {
  const shown2 = visible(path) + (folder && !path.endsWith("/") ? "/" : "");
  const cut = shown2.lastIndexOf("/", shown2.length - 2) + 1;
  return /* @__PURE__ */ (0, import_jsx_runtime11.jsxs)("span", { className: "tb-path", title: shown2, "aria-label": shown2, "data-outside": isOutside({ path }), children: [
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("span", { children: /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("bdi", { dir: "ltr", children: shown2.slice(0, cut) }) }),
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("span", { children: shown2.slice(cut) })
  ] });
}
function OutsideTag({ path }) {
  if (!isOutside({ path })) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("span", { className: "tb-tag", title: t("section.outside"), children: t("outside") });
}

// src/recall/plan/RowView.tsx
var import_jsx_runtime12 = require("react/jsx-runtime");
function Opener({ row, choosing, box, children }) {
  function onKeyDown({ key }) {
    if (key === "ArrowRight" || key === "ArrowLeft") choosing.setOpen(row.key, key === "ArrowRight");
  }
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("div", { className: `tb-row tb-row-${row.type}`, onKeyDown, children: [
    box,
    /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("button", { type: "button", "aria-expanded": row.open, onClick: () => choosing.setOpen(row.key, !row.open), children: [
      children,
      /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Icon, { name: row.open ? "ChevronDown" : "ChevronRight", size: 12 })
    ] })
  ] });
}
function Box({ label, paths, choosing }) {
  if (paths.length === 0) return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-no-box" });
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Checkbox, { label, checked: choosing.tick(paths), onChange: (on) => choosing.choosePaths(paths, on) });
}
function FileRow({ row, choosing }) {
  const { change: change2, diff } = row;
  const ticked = choosing.tick([change2.path]);
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)(Opener, { row, choosing, box: /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Box, { label: change2.path, paths: [change2.path], choosing }), children: [
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Path, { path: change2.path, folder: change2.kind === "folder" }),
    choosing.attributed && change2.by !== "agent" && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-tag", children: t(`by.${change2.by}`) }),
    ticked && change2.merged && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-tag", children: t("merged") }),
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-grow" }),
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(LineCounts, { diff }),
    /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-row-note", "data-action": ticked ? change2.action : void 0, children: ticked ? t(`action.${change2.action}`) : t(change2.action === "restore" ? "staysDeleted" : "leftAlone") })
  ] });
}
function HunkRow({ row: { change: change2, hunk, all, line }, choosing }) {
  const { path } = change2;
  function choose(on) {
    const unticked = all.map(({ id }) => id).filter((id) => !(id === hunk.id ? on : choosing.isHunkTicked(path, id)));
    choosing.leaveHunks(path, unticked, all.length);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("div", { className: "tb-diff tb-diff-head", children: [
    all.length > 1 && choosing.hasHunksToChoose(change2) ? /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Checkbox, { label: t("hunkOf", { path, line }), checked: choosing.isHunkTicked(path, hunk.id), onChange: choose, children: t("hunk", { line }) }) : /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { children: t("hunk", { line }) }),
    hunk === all[0] && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { children: t("legend") })
  ] });
}
function whyItStays({ reason, by, rebuildable, pickable }) {
  if (rebuildable && !pickable) return t("rebuildable");
  if (reason !== "kept" || !by) return t(`reason.${reason}`);
  return t(`by.${by === "agent" ? "later" : by}`);
}
function Content({ row, choosing }) {
  switch (row.type) {
    case "section":
      return /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)(Opener, { row, choosing, children: [
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-clip tb-grow", children: row.title }),
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-row-note", children: row.count.toLocaleString() })
      ] });
    case "folder":
      return /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)(Opener, { row, choosing, box: /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Box, { label: row.path, paths: row.paths, choosing }), children: [
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Icon, { name: "FolderOpen", size: 14 }),
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Path, { path: row.path }),
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-grow" }),
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-row-note", children: t("fileCount", { count: row.count }) })
      ] });
    case "file":
      return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(FileRow, { row, choosing });
    case "uncovered": {
      const { path, reason, pickable, since } = row.item;
      return /* @__PURE__ */ (0, import_jsx_runtime12.jsxs)("div", { className: "tb-row tb-row-uncovered", "data-reason": reason, children: [
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Box, { label: path, paths: pickable ? [path] : [], choosing }),
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Path, { path }),
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-tag", "data-since": since, children: t(`since.${since}`) }),
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-grow" }),
        /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "tb-row-note", children: whyItStays(row.item) })
      ] });
    }
    case "summary":
      return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(DiffView, { row });
    case "hunk":
      return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(HunkRow, { row, choosing });
    case "line":
      return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(DiffView, { row, chosen: choosing.isHunkTicked(row.change.path, row.hunkId) });
  }
}
function RowView({ row, choosing }) {
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Indented, { depth: row.depth, children: /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Content, { row, choosing }) });
}

// src/recall/diff/rows.ts
var octal = ({ mode }) => (mode & 4095).toString(8);
function describe(side) {
  if (!side) return t("absent");
  if (side.kind === "folder") return t("aFolder");
  return side.target ?? formatBytes(side.bytes);
}
function* diffRows(owner, depth, { diff, error }) {
  if (!diff) return yield { type: "summary", key: `summary:${owner}`, depth, text: error };
  const { kind, before, after, hunks } = diff;
  const modeChanged = before && after && before.kind === after.kind && octal(before) !== octal(after);
  if (modeChanged) {
    yield { type: "summary", key: `mode:${owner}`, depth, text: t("diff.mode", { before: octal(before), after: octal(after) }) };
  }
  if (hunks.length === 0 && kind !== "mode" && !(kind === "folder" && modeChanged)) {
    yield { type: "summary", key: `summary:${owner}`, depth, text: t(`diff.${kind}`, { before: describe(before), after: describe(after) }) };
  }
  for (const hunk of hunks) {
    let number = Math.max(hunk.oldStart, 1);
    const line = number + hunk.lines.findIndex((text) => text[0] !== " ");
    yield { type: "hunk", key: `hunk:${hunk.id}:${owner}`, depth, hunk, all: hunks, line };
    for (const [index, text] of hunk.lines.entries()) {
      const sign = text[0];
      const key = `line:${hunk.id}:${index}:${owner}`;
      yield { type: "line", key, depth, hunkId: hunk.id, sign, text: text.slice(1), number: sign === "+" ? void 0 : number++ };
    }
  }
}

// src/recall/plan/rows.ts
var FEWEST_FOR_A_FOLDER = 2;
var MOST_IN_AN_OPEN_FOLDER = 200;
var MOST_IN_AN_OPEN_IDLE_FOLDER = 5;
var fileKey = (path) => `file:${path}`;
var byPath = (one, other) => one.path < other.path ? -1 : 1;
var isChange = (item) => "action" in item;
var isKept = ({ reason }) => reason === "kept" || reason === "conflict";
function* itemRows(layout, item, depth = 0) {
  const key = fileKey(item.path);
  const change2 = layout.changes.get(item.path);
  if (!change2) return yield { type: "uncovered", key, depth, item };
  const loaded = layout.diffs.get(change2.path) ?? {};
  const open = layout.opened.get(key) ?? false;
  yield { type: "file", key, depth, change: change2, diff: loaded.diff, open };
  if (open) for (const row of diffRows(key, depth, loaded)) yield { ...row, change: change2 };
}
function* treeRows(layout, section2, items, prefix = "", depth = 0) {
  for (let start = 0, end = 1; start < items.length; start = end++) {
    const item = items[start];
    const folder = item.path.slice(0, item.path.indexOf("/", prefix.length) + 1);
    while (folder && items[end]?.path.startsWith(folder)) end++;
    if (end - start < FEWEST_FOR_A_FOLDER) {
      yield* itemRows(layout, item, depth);
      continue;
    }
    const inside = items.slice(start, end);
    const count = inside.length;
    const path = commonFolder(item.path, inside.at(-1).path);
    const key = `folder:${section2}:${path}`;
    const startsOpen = inside.some(isChange) ? count <= MOST_IN_AN_OPEN_FOLDER || count === items.length : count <= MOST_IN_AN_OPEN_IDLE_FOLDER;
    const open = layout.opened.get(key) ?? startsOpen;
    const paths = inside.filter((each) => isChange(each) || each.pickable).map((each) => each.path);
    yield { type: "folder", key, depth, path, count, paths, open };
    if (open) yield* treeRows(layout, section2, inside, path, depth + 1);
  }
}
function commonFolder(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return one.slice(0, one.lastIndexOf("/", length - 1) + 1);
}
function* listRows(layout, items) {
  const rank = ({ reason, since, pickable }) => reason === "conflict" || pickable ? 0 : since === "deleted" ? 1 : 2;
  for (const item of items.toSorted((one, other) => rank(one) - rank(other))) yield* itemRows(layout, item);
}
function* section(layout, name2, items, rows = treeRows(layout, name2, items)) {
  if (items.length === 0) return;
  const key = `section:${name2}`;
  const open = layout.opened.get(key) ?? true;
  yield { type: "section", key, depth: 0, title: t(`section.${name2}`), count: items.length, open };
  if (open) yield* rows;
}
function* layOut(layout) {
  const keepsItsPlace = (item) => item.reason === "ignored" || item.reason === "elsewhere" || !layout.changes.has(item.path);
  const allStaying = layout.uncovered.filter(keepsItsPlace).sort(byPath);
  const placed = new Set(allStaying.map(({ path }) => path));
  const allChanges = [...layout.changes.values()].filter(({ path }) => !placed.has(path)).sort(byPath);
  const outside = [...allChanges, ...allStaying].filter(isOutside).sort(byPath);
  yield* section(layout, "outside", outside);
  const changes = allChanges.filter((item) => !isOutside(item));
  const others = layout.attributed ? changes.filter(({ by }) => by !== "agent") : [];
  if (others.length > 0) {
    yield* section(layout, "others", others);
    yield* section(layout, "agent", changes.filter(({ by }) => by === "agent"));
  } else if (outside.length > 0) yield* section(layout, "inside", changes);
  else yield* treeRows(layout, "agent", changes);
  const staying = allStaying.filter((item) => !isOutside(item));
  const kept = staying.filter(isKept);
  const uncovered = staying.filter((item) => !isKept(item) && item.reason !== "ignored");
  yield* section(layout, "kept", kept, listRows(layout, kept));
  yield* section(layout, "uncovered", uncovered, listRows(layout, uncovered));
  yield* section(layout, "ignored", staying.filter(({ reason }) => reason === "ignored"));
}

// src/recall/plan/selection.ts
var EVERYTHING = { off: /* @__PURE__ */ new Set(), picked: /* @__PURE__ */ new Set(), hunksOff: /* @__PURE__ */ new Map() };
function withPaths(selection, whole, paths, ticked) {
  const pickable = new Set(whole.uncovered.filter((item) => item.pickable).map(({ path }) => path));
  const next = { off: new Set(selection.off), picked: new Set(selection.picked), hunksOff: new Map(selection.hunksOff) };
  for (const path of paths) {
    next.hunksOff.delete(path);
    if (pickable.has(path)) next.picked[ticked ? "add" : "delete"](path);
    else next.off[ticked ? "delete" : "add"](path);
  }
  return next;
}
function withHunksOff(selection, whole, path, unticked, total) {
  const next = withPaths(selection, whole, [path], unticked.length < total);
  const some = unticked.length > 0 && unticked.length < total;
  return some ? { ...next, hunksOff: new Map(next.hunksOff).set(path, unticked) } : next;
}
function chosenPaths({ off, picked }, whole) {
  const changes = whole.changes.filter(({ path }) => !off.has(path));
  const picks = whole.uncovered.filter(({ path, pickable }) => pickable && picked.has(path));
  return [...changes, ...picks].map(({ path }) => path);
}
function isWhole(selection, whole) {
  const departs = ({ path }) => selection.off.has(path) || selection.hunksOff.has(path);
  return !whole.changes.some(departs) && chosenPaths(selection, whole).length === whole.changes.length;
}
var diffs = /* @__PURE__ */ new WeakMap();
function diffIn(plan, path) {
  const known = diffs.get(plan) ?? /* @__PURE__ */ new Map();
  if (!known.has(path)) diffs.set(plan, known.set(path, call("recall/diff", { planId: plan.planId, path })));
  return known.get(path);
}
async function narrowing(selection, whole) {
  const chosen = chosenPaths(selection, whole);
  const paths = chosen.filter((path) => !selection.hunksOff.has(path));
  const skip = whole.changes.map(({ path }) => path).filter((path) => selection.off.has(path));
  const hunks = [];
  const unclear = [];
  for (const path of chosen) {
    const unticked = selection.hunksOff.get(path);
    if (!unticked) continue;
    const ids = (await diffIn(whole, path)).hunks.map(({ id }) => id);
    const ticked = ids.filter((id) => !unticked.includes(id));
    if (ticked.length > 0 && unticked.every((id) => ids.includes(id))) hunks.push([path, ticked]);
    else unclear.push(path);
  }
  const fields = {
    paths,
    skip: skip.length > 0 ? skip : void 0,
    hunks: hunks.length > 0 ? Object.fromEntries(hunks) : void 0
  };
  return { fields, unclear };
}

// src/recall/plan/Files.tsx
var import_jsx_runtime13 = require("react/jsx-runtime");
var ACTIONS = ["modify", "restore", "delete"];
var keyed = (...lists) => new Map(lists.flat().map((item) => [item.path, item]));
function useDiffs(whole, plan, selection, paths) {
  const { askedOf, loaded } = (0, import_react16.useMemo)(() => ({ askedOf: /* @__PURE__ */ new Map(), loaded: /* @__PURE__ */ new Map() }), [whole]);
  const [arrived, setArrived] = (0, import_react16.useState)(0);
  (0, import_react16.useEffect)(() => {
    for (const path of paths) {
      const holdsAll = plan && !selection.hunksOff.has(path) && plan.changes.some((change2) => change2.path === path);
      const source = holdsAll ? plan : askedOf.get(path) ?? whole;
      if (askedOf.get(path) === source) continue;
      askedOf.set(path, source);
      diffIn(source, path).then((diff) => ({ diff }), (failure) => ({ error: errorText(failure) })).then((answer2) => {
        if (askedOf.get(path) === source) loaded.set(path, answer2);
        setArrived((count) => count + 1);
      });
    }
  }, [whole, plan, paths]);
  return (0, import_react16.useMemo)(() => new Map(loaded), [loaded, arrived]);
}
function Files({ whole, plan, shown: shown2, selection, select }) {
  const [opened, setOpened] = (0, import_react16.useState)(/* @__PURE__ */ new Map());
  const changes = (0, import_react16.useMemo)(() => keyed(whole.changes, shown2.changes), [whole, shown2]);
  const ticked = (0, import_react16.useMemo)(() => new Set(plan?.changes.map(({ path }) => path) ?? chosenPaths(selection, whole)), [whole, plan, selection]);
  const openPaths = (0, import_react16.useMemo)(() => [...changes.keys()].filter((path) => opened.get(fileKey(path))), [changes, opened]);
  const diffs2 = useDiffs(whole, plan, selection, openPaths);
  const attributed = !whole.keepOthers && whole.others > 0;
  const locale = useLocale();
  const rows = (0, import_react16.useMemo)(() => {
    const uncovered = [...keyed(whole.uncovered, shown2.uncovered).values()].filter(({ routine }) => !routine);
    return [...layOut({ changes, uncovered, attributed, opened, diffs: diffs2 })];
  }, [changes, attributed, opened, diffs2, locale]);
  const choosing = {
    attributed,
    tick(paths) {
      const chosen = paths.filter((path) => ticked.has(path));
      if (chosen.length === 0) return false;
      return chosen.length < paths.length || chosen.some((path) => selection.hunksOff.has(path)) ? "mixed" : true;
    },
    isHunkTicked: (path, id) => ticked.has(path) && !selection.hunksOff.get(path)?.includes(id),
    hasHunksToChoose: ({ path, action }) => action === "modify" && !selection.picked.has(path),
    choosePaths: (paths, on) => select(withPaths(selection, whole, paths, on)),
    leaveHunks: (path, ids, total) => select(withHunksOff(selection, whole, path, ids, total)),
    setOpen: (key, open) => setOpened(new Map(opened).set(key, open))
  };
  const all = [...changes.keys()];
  const counts = ACTIONS.map((action) => ({ action, count: all.filter((path) => ticked.has(path) && changes.get(path).action === action).length }));
  return /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)(import_jsx_runtime13.Fragment, { children: [
    plan?.changes.some(({ path }) => selection.off.has(path)) && /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Banner, { tone: "info", children: t("neededToo") }),
    /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)("div", { className: "tb-files", children: [
      /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("div", { className: "tb-files-head", children: all.length === 0 ? t(rows.length > 0 || whole.warnings.some(isLoss) ? "noneGoesBack" : "nothingChanged") : /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)(import_jsx_runtime13.Fragment, { children: [
        /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(Checkbox, { label: t("allFiles"), checked: choosing.tick(all), onChange: (on) => choosing.choosePaths(all, on) }),
        t(ticked.size === 0 ? "noneChosen" : "willBe"),
        counts.map(({ action, count }) => count > 0 && /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("span", { "data-action": action, children: t(`count.${action}`, { count }) }, action))
      ] }) }),
      rows.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(WindowedList, { label: t("files"), items: rows, itemKey: ({ key }) => key, rowHeight: 30, children: (row) => /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(RowView, { row, choosing }) })
    ] })
  ] });
}

// src/recall/plan/Others.tsx
var import_jsx_runtime14 = require("react/jsx-runtime");
var MOST_NAMED2 = 3;
function overlapText({ purpose }, { uncovered }) {
  const names = uncovered.filter(({ reason }) => reason === "conflict").map(({ path }) => visible(path));
  if (names.length === 0) return "";
  const rest = names.length - MOST_NAMED2;
  const paths = names.slice(0, MOST_NAMED2).join(t("comma")) + (rest > 0 ? ` ${t("more", { count: rest })}` : "");
  return t(purpose === "undo" || purpose === "version" ? "overlap" : "overlapWithAgent", { paths, count: names.length });
}
function Others({ whole: { others, changes, repository }, keep, setKeep }) {
  const unsure = changes.some(({ by }) => by === "unknown");
  const inGit = repository.filter(({ by }) => by !== "agent");
  const count = others - inGit.length;
  const sentences = [
    count > 0 && t(keep ? "othersKept" : unsure ? "othersUnsure" : "othersGo", { count }),
    inGit.length > 0 && t(keep ? "othersInGitKept" : inGit.some(({ chosen }) => chosen) ? "othersInGitGo" : "othersInGitStay")
  ];
  return /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(
    Banner,
    {
      tone: keep ? "info" : "warning",
      action: /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(Checkbox, { checked: !keep, onChange: (everything) => setKeep(!everything), children: t("takeEverything") }),
      children: sentences.filter(Boolean).join(" ")
    }
  );
}

// src/recall/plan/Progress.tsx
var import_react17 = require("react");
var import_jsx_runtime15 = require("react/jsx-runtime");
function Progress({ sessionId, label }) {
  const [step, setStep] = (0, import_react17.useState)();
  useEvent("progress", (reported) => {
    if (reported.task !== "clean-up" && reported.workspace === sessionList().getSnapshot().byId[sessionId]?.cwd) setStep(reported);
  });
  return /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)(import_jsx_runtime15.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime15.jsx)(Spinner, {}),
    label,
    " ",
    !!step?.total && t("progress", { done: step.done, total: step.total })
  ] });
}

// src/recall/plan/usePlan.ts
var import_react18 = require("react");
function usePreview(asking) {
  const [previewed, setPreviewed] = (0, import_react18.useState)();
  (0, import_react18.useEffect)(() => {
    if (!asking) return;
    const superseded = new AbortController();
    asking(superseded.signal).then((plan) => plan && { plan }, (failure) => ({ failure })).then((answer2) => answer2 && !superseded.signal.aborted && setPreviewed({ asking, ...answer2 }));
    return () => superseded.abort();
  }, [asking]);
  return previewed;
}
function usePlan({ purpose, sessionId, target, text, only }) {
  const [reach, setReach] = (0, import_react18.useState)(only ? "only" : "checkpointId" in target ? "files" : void 0);
  const [keepOthers, setKeepOthers] = (0, import_react18.useState)();
  const [withRepository, setWithRepository] = (0, import_react18.useState)();
  const [selection, setSelection] = (0, import_react18.useState)(EVERYTHING);
  const [round, setRound] = (0, import_react18.useState)(0);
  const [outdated, setOutdated] = (0, import_react18.useState)(false);
  const [renewedFor, setRenewedFor] = (0, import_react18.useState)();
  const previewAgain = () => setRound((count) => count + 1);
  const request = {
    sessionId,
    ...target,
    scope: reach === "only" ? "files" : reach,
    only: reach === "only" || void 0,
    keepOthers: keepOthers ?? "auto",
    repository: reach === "conversation" ? void 0 : withRepository ?? "auto",
    leaveJobs: true,
    edit: purpose === "edit" ? text : void 0,
    orConversation: ("messageId" in target || "stepId" in target) && reach !== "only"
  };
  const onShow = (0, import_react18.useRef)(void 0);
  const preview = (fields, signal) => call("recall/preview", { ...request, ...fields, follows: onShow.current }, signal);
  const askWhole = (0, import_react18.useMemo)(() => (signal) => preview({}, signal), [reach, keepOthers, withRepository, round]);
  const wholeAnswer = usePreview(askWhole);
  const wholeIsCurrent = wholeAnswer?.asking === askWhole;
  const whole = wholeAnswer?.plan;
  onShow.current = whole?.planId ?? onShow.current;
  const awaited = (0, import_react18.useMemo)(() => {
    if (!whole || !wholeIsCurrent || whole.scope === "conversation" || isWhole(selection, whole)) return askWhole;
    if (chosenPaths(selection, whole).length === 0 && whole.repository.length === 0 && !whole.warnings.some(isLoss)) {
      return whole.scope === "both" ? (signal) => preview({ scope: "conversation", repository: void 0 }, signal) : void 0;
    }
    return async (signal) => {
      const { fields, unclear } = await narrowing(selection, whole);
      if (unclear.length === 0) return preview({ ...fields, keepOthers: whole.keepOthers, repository: whole.withRepository }, signal);
      if (!signal.aborted) setSelection(withPaths(selection, whole, unclear, false));
    };
  }, [askWhole, whole, wholeIsCurrent, selection]);
  const narrowAnswer = usePreview(awaited === askWhole ? void 0 : awaited);
  const answer2 = [wholeAnswer, narrowAnswer].find((candidate) => awaited && candidate?.asking === awaited);
  const overtaken = answer2?.plan?.outdates === true || errorCode(answer2?.failure) === "stale";
  const renews = answer2 === narrowAnswer && overtaken && renewedFor !== selection;
  (0, import_react18.useEffect)(() => {
    if (overtaken || whole?.outdates) setOutdated(true);
    if (!renews) return;
    setRenewedFor(selection);
    previewAgain();
  }, [answer2, whole]);
  const plan = renews ? void 0 : answer2?.plan;
  const last = (0, import_react18.useRef)({ whole, plan: whole });
  if (plan || last.current.whole !== whole) last.current = { whole, plan: plan ?? whole };
  return {
    /** Everything that could go back. While a new one is on its way, the one before. */
    whole,
    /** What confirming applies. Undefined unless it answers the present choices. */
    plan,
    /** The latest plan, so that what is drawn keeps still while a choice is being previewed. */
    shown: last.current.plan,
    waiting: awaited !== void 0 && !answer2 || renews,
    /** Files have changed while the person was reading. */
    outdated,
    error: answer2?.failure && !renews ? errorText(answer2.failure) : void 0,
    reach: whole?.noCheckpoint ? whole.scope : reach ?? whole?.scope ?? "both",
    keepOthers: keepOthers ?? whole?.keepOthers ?? true,
    withRepository: withRepository ?? whole?.withRepository ?? false,
    selection,
    setReach,
    setKeepOthers,
    setWithRepository,
    /** Ticks refer to the plan on show, so they wait while it is being replaced. */
    select: (next) => wholeIsCurrent && setSelection(next),
    previewAgain
  };
}

// src/recall/plan/PlanDialog.tsx
var import_jsx_runtime16 = require("react/jsx-runtime");
var REACHES = {
  message: ["both", "files", "conversation", "only"],
  step: ["both", "files", "conversation", "only"],
  edit: ["both", "conversation"],
  checkpoint: [],
  version: [],
  undo: []
};
function effect({ purpose }, reach, plan) {
  const { scope, changes } = plan;
  if (changes.length === 0 && gitGoesBack(plan)) return t(scope === "files" ? "effect.git" : "effect.conversationAndGit");
  if (changes.length === 0) return scope !== "files" && t("effect.conversation");
  if (reach === "only") return t("effect.only");
  if (purpose === "version") return t("effect.version");
  if (scope === "both" && (purpose === "undo" || purpose === "step")) return t(`effect.${purpose}`);
  return t(`effect.${scope}`);
}
function title({ purpose, step }, reach) {
  if (reach === "only") return step ? t("title.onlyStep", { number: step.number }) : t("title.onlyMessage");
  return t(`title.${purpose}`, { number: step?.number ?? 0 });
}
function confirmLabel({ purpose }, jobs) {
  if (jobs > 0) return t(purpose === "undo" ? "undoBesideJobs" : "recallBesideJobs", { count: jobs });
  return purpose === "undo" ? common("undo") : t("recall");
}
function PlanDialog({ question, apply: apply2, goFurtherBack, close }) {
  const { purpose, sessionId, step } = question;
  const text = step ? [toolsOf(step), step.summary].filter(Boolean).join(" · ") : question.text;
  const state = usePlan(question);
  const { whole, plan, shown: shown2, reach, waiting } = state;
  const noCheckpoint = whole?.noCheckpoint;
  const [applying, setApplying] = (0, import_react19.useState)(false);
  const [acknowledged, setAcknowledged] = (0, import_react19.useState)(false);
  const [renewed, setRenewed] = (0, import_react19.useState)(question.stale ? t("undoHasMore") : void 0);
  const [refusal, setRefusal] = (0, import_react19.useState)();
  const [leaving2, setLeaving] = (0, import_react19.useState)(false);
  const confirmId = (0, import_react19.useId)();
  const open = (0, import_react19.useRef)(true);
  (0, import_react19.useEffect)(() => () => void (open.current = false), []);
  function onMoved(event) {
    if (!applying && event.sessionId === sessionId && event.shownSessionId !== sessionId) close();
  }
  useEvent("recall.completed", onMoved);
  useEvent("version.switched", onMoved);
  const { warnings = [], blockers = [], leftRunning = [] } = plan ?? whole ?? {};
  const replaced = warnings.find(({ code }) => code === "workspace-replaced");
  const branchChange = warnings.find(isBranchChange);
  const reportsBack = leftRunning.length > 0 && warnings.find(({ code }) => code === "work-continues");
  const idle = plan?.scope === "files" && plan.changes.length === 0 && !gitGoesBack(plan);
  const confirmable = plan !== void 0 && !idle && !applying && (!replaced || acknowledged);
  const outcome = whole && effect(question, reach, plan ?? whole);
  const hasGit = shown2 !== void 0 && shown2.repository.length > 0;
  const overlap = whole ? overlapText(question, whole) : "";
  (0, import_react19.useEffect)(() => {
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
      await apply2(plan.planId, acknowledged, overlap);
    } catch (failure) {
      if (!open.current) return toastError(failure);
      const code = errorCode(failure);
      if (code === "stale") setRenewed(t("staleAtApply", { cause: errorText(failure) }));
      else if (code === "not-found") setRenewed(t("expired"));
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
  function leave() {
    setLeaving(true);
    goFurtherBack().catch((failure) => {
      setLeaving(false);
      setRefusal(errorText(failure));
    });
  }
  const further = step && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(import_dsh_client_ui_primitives6.Button, { variant: "outline", size: "sm", disabled: leaving2, onClick: leave, children: t(step.fallbackId ? "toEarlierStep" : "toMessage") });
  const footer = /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)(import_jsx_runtime16.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("span", { className: "tb-plan-status tb-grow", role: "status", children: applying || waiting ? /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Progress, { sessionId, label: t(applying ? "applying" : "planning") }, String(applying)) : plan && !idle && [gitVerdict(plan), purpose !== "undo" && t("undoable")].filter(Boolean).join(" ") }),
    /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(import_dsh_client_ui_primitives6.Button, { variant: "outline", onClick: close, children: common(applying ? "close" : "cancel") }),
    /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(import_dsh_client_ui_primitives6.Button, { id: confirmId, variant: "primary", disabled: !confirmable, onClick: confirm, children: confirmLabel(question, leftRunning.length) })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)(Dialog, { title: title(question, reach), size: "medium", onClose: close, onEnter: confirm, footer, children: [
    /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("span", { className: "tb-plan-focus", tabIndex: -1, "data-modal-autofocus": true }),
    /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)("fieldset", { className: "tb-plan", disabled: applying, "aria-busy": waiting, children: [
      whole && shown2 && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Lasting, { losses: whole.warnings.filter(isLoss), packages: shown2.warnings.filter(isAboutPackages) }),
      branchChange && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(BranchChange, { warning: branchChange }),
      text && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("blockquote", { title: text.slice(0, 1e3), children: text.slice(0, 400) }),
      REACHES[purpose].length > 0 && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(
        Segmented,
        {
          label: t("scope"),
          value: reach,
          onChange: state.setReach,
          options: REACHES[purpose].map((value) => ({
            value,
            label: t(`scope.${value}`),
            disabled: !!noCheckpoint && value !== "conversation"
          }))
        }
      ),
      overlap && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Banner, { tone: "error", children: overlap }),
      whole && whole.others > 0 && reach !== "only" && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Others, { whole, keep: state.keepOthers, setKeep: state.setKeepOthers }),
      noCheckpoint && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Banner, { tone: "info", action: further, children: noticeText(noCheckpoint) }),
      (renewed || state.outdated) && !state.error && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Banner, { tone: "warning", children: renewed ?? t(hasGit ? "staleWithGit" : "stale") }),
      refusal && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Banner, { tone: "error", children: refusal }),
      state.error && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(
        Banner,
        {
          tone: "error",
          action: /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("button", { type: "button", className: "tb-link", onClick: previewAgain, children: common("retry") }),
          children: state.error
        }
      ),
      blockers.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Blockers, { sessionId, blockers, onChange: previewAgain }),
      warnings.filter((warning) => !isLasting(warning) && warning !== reportsBack && warning !== branchChange).filter((warning) => warning.code !== "busy" || blockers.length === 0).map((warning) => /* @__PURE__ */ (0, import_jsx_runtime16.jsxs)(Banner, { tone: warning === replaced ? "error" : "warning", children: [
        noticeText(warning),
        warning === replaced && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Checkbox, { checked: acknowledged, onChange: setAcknowledged, children: t("acknowledge") })
      ] }, warning.message)),
      leftRunning.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Blockers, { leftRunning: true, sessionId, blockers: leftRunning, onChange: previewAgain, children: reportsBack && t("reportsBack") }),
      outcome && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("p", { className: "tb-plan-effect", children: outcome }),
      whole && shown2 && whole.scope !== "conversation" && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Files, { whole, plan, shown: shown2, selection: state.selection, select: state.select }),
      hasGit && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Git, { changes: shown2.repository, ticked: state.withRepository, setTicked: state.setWithRepository })
    ] })
  ] });
}

// src/recall/actions.tsx
var import_jsx_runtime17 = require("react/jsx-runtime");
function warn(warnings) {
  for (const warning of warnings) toast(noticeText(warning), { tone: "warning", sticky: warning.code !== "work-continues" });
}
async function perform(sessionId, order) {
  const [outcome, typed] = await leaving(sessionId, () => markAsOwn(sessionId, carryOut(order)));
  closeDialogs();
  if (outcome.sessionId !== sessionId) await moveTo(outcome.sessionId, typed, outcome.draft);
  refetch();
  warn(outcome.warnings.filter((warning) => !isLasting(warning) && !staysInGit(warning)));
  return outcome;
}
function report(headline, { changed, repository, warnings }, overlap = "", action) {
  const git = repository.length > 0 && t(headline || changed > 0 ? "git.wentBackToo" : "git.wentBack");
  const text = [headline, changed > 0 && t("wentBack", { count: changed }), git, overlap].filter(Boolean).join(" ");
  const lasting = warnings.filter(isLasting);
  const warns = overlap !== "" || lasting.length > 0;
  const details = /* @__PURE__ */ (0, import_jsx_runtime17.jsxs)(import_jsx_runtime17.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(Sentences, { warnings: lasting }),
    /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(StaysInGit, { warnings: warnings.filter(staysInGit) })
  ] });
  toast(text || t("noneWentBack"), { key: LATEST, action, details, tone: warns ? "warning" : "success", sticky: warns });
}
async function undo({ sessionId, operationId }) {
  const endProgress = toast(t("applying"), { key: LATEST, tone: "progress", sticky: true });
  try {
    report(t("undone"), await perform(sessionId, { undoes: operationId }));
  } catch (failure) {
    endProgress();
    const code = errorCode(failure);
    if (code !== "stale" && code !== "busy") throw failure;
    ask({ purpose: "undo", sessionId, target: { operationId }, stale: code === "stale" });
  }
}
function forkHeadline({ purpose, step }) {
  return step ? t("steppedBack", { number: step.number }) : t(purpose === "edit" ? "replaced" : "recalled");
}
async function fallbackOf(sessionId, { messageId, fallbackId }) {
  const steps = fallbackId ? (await call("steps/list", { sessionId, messageId })).items : [];
  const earlier = steps.find(({ id }) => id === fallbackId);
  if (earlier) return aboutStep(sessionId, earlier);
  const { items } = await call("history/list", { sessionId });
  const text = items.find((item) => item.kind === "message" && item.messageId === messageId)?.text;
  return { purpose: "message", sessionId, target: { messageId }, text };
}
function ask(question, onApplied) {
  const { sessionId, step } = question;
  async function apply2(planId, acknowledged, overlap) {
    const outcome = await perform(sessionId, { planId, acknowledged });
    onApplied?.();
    if (question.purpose === "undo") return report(t("undone"), outcome, overlap);
    const headline = outcome.sessionId === sessionId ? "" : forkHeadline(question);
    report(headline, outcome, overlap, { label: common("undo"), run: () => undo(outcome) });
  }
  async function goFurtherBack() {
    const fallback = await fallbackOf(sessionId, step);
    close();
    ask(fallback);
  }
  const close = showDialog((close2) => /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(PlanDialog, { question, apply: apply2, goFurtherBack, close: close2 }));
}
async function switchVersion(sessionId, { sessionIds }, index) {
  const request = { sessionId, toSessionId: sessionIds[index] };
  const [shown2, typed] = await leaving(sessionId, () => markAsOwn(sessionId, call("versions/switch", request)));
  closeDialogs();
  await moveTo(shown2.sessionId, typed, null);
  refetch();
  warn(shown2.warnings);
  toast(t("switched", { number: index + 1, count: sessionIds.length }), { key: LATEST });
}
async function showArchived(sessionId) {
  await call("versions/show", { sessionId });
  await openSession(sessionId);
  refetch();
  toast(t("unarchived"), { key: LATEST });
}

// src/recall/Archived.tsx
var import_jsx_runtime18 = require("react/jsx-runtime");
function Archived({ close }) {
  const { byId } = useHostList(sessionList());
  const { archivedSessionIds } = useHostList(workspaceList());
  const sessions = (0, import_react20.useMemo)(
    () => archivedSessionIds.flatMap((id) => byId[id] ?? []).filter(({ origin, blank }) => origin !== "subagent" && !blank).reverse(),
    [byId, archivedSessionIds]
  );
  return /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("section", { className: "tb-archived", "aria-label": t("archived"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("h2", { children: t("archived") }),
    /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("p", { className: "tb-muted", children: t("archivedIntro") }),
    sessions.length === 0 ? /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("div", { className: "tb-empty", children: t("noneArchived") }) : /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(WindowedList, { label: t("archived"), className: "tb-history", items: sessions, itemKey: ({ id }) => id, rowHeight: 56, children: ({ id, displayTitle, cwd, updatedAt }) => /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("div", { className: "tb-entry", children: [
      /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("div", { className: "tb-grow", children: [
        /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("div", { className: "tb-clip", title: displayTitle, children: displayTitle }),
        /* @__PURE__ */ (0, import_jsx_runtime18.jsxs)("div", { className: "tb-entry-facts", children: [
          updatedAt && /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("span", { children: formatTime(updatedAt) }),
          /* @__PURE__ */ (0, import_jsx_runtime18.jsx)("span", { className: "tb-clip", title: cwd, children: cwd })
        ] })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(import_dsh_client_ui_primitives7.Button, { variant: "outline", size: "sm", onClick: () => showArchived(id).then(close, toastError), children: t("showAgain") })
    ] }) })
  ] });
}

// src/recall/icons.tsx
var import_jsx_runtime19 = require("react/jsx-runtime");
function Drawn({ path }) {
  return /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("svg", { width: 16, height: 16, viewBox: "0 0 16 16", fill: "none", stroke: "currentColor", strokeWidth: iconStroke, "aria-hidden": true, children: /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("path", { d: path, strokeLinecap: "round", strokeLinejoin: "round" }) });
}
var RecallIcon = () => /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(Drawn, { path: "M5.5 2 2 5.5 5.5 9M2 5.5h8a4.25 4.25 0 0 1 0 8.5H5" });
var HistoryIcon = () => /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(Drawn, { path: "M1.8 9A6.3 6.3 0 1 0 2.3 5.3M1.8 2v3.5h3.5M8 4.8V8.2l2.3 1.4" });

// src/recall/CommandResult.tsx
var import_jsx_runtime20 = require("react/jsx-runtime");
var SAVED = "Checkpoint {name} saved. History leads back to it.";
function CommandResult({ node: { name: name2, args, outcome } }) {
  const known = name2 === "checkpoint" && outcome?.kind === "success" && { template: SAVED, values: { name: args?.trim() ?? "" } };
  return /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)("div", { className: "tb-command", "data-kind": outcome?.kind, children: [
    /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(HistoryIcon, {}),
    name2,
    /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("span", { children: outcome ? noticeText({ message: outcome.text ?? "", ...known }) : t("commandRunning") })
  ] });
}

// src/recall/commands.ts
async function follow2(sessionId, name2) {
  if (name2 === "checkpoint") refetch();
  if (name2 !== "recall" && name2 !== "undo-recall") return;
  const { messageId, operationId, text } = await call("commands/target", { sessionId, name: name2 });
  if (messageId !== null) ask({ purpose: "message", sessionId, target: { messageId }, text });
  else ask({ purpose: "undo", sessionId, target: { operationId }, text });
}
function followCommands() {
  whileLoaded(() => onCommand((sessionId, command) => void follow2(sessionId, command).catch(toastError)));
}

// src/recall/history/History.tsx
var import_dsh_client_ui_primitives9 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react22 = require("react");

// src/recall/offered.ts
function useOffered(sessionId) {
  return useReady() && sessionList().getSnapshot().byId[sessionId]?.origin !== "subagent";
}

// src/recall/history/Entry.tsx
var import_dsh_client_ui_primitives8 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_jsx_runtime21 = require("react/jsx-runtime");
function wayBack(sessionId, item) {
  const { kind, messageId, checkpointId, operationId, text, undoable } = item;
  if (kind === "message" && messageId) return { purpose: "message", sessionId, target: { messageId }, text };
  if (undoable && operationId) return { purpose: "undo", sessionId, target: { operationId }, text };
  if (checkpointId && item.state !== "failed") return { purpose: "checkpoint", sessionId, target: { checkpointId }, text };
}
function Entry({ sessionId, item, filesOpen, stepsOpen, toggleFiles, toggleSteps }) {
  const { kind, text, time, state, changed, changes, steps, stepId } = item;
  const question = wayBack(sessionId, item);
  const icon = kind === "message" ? /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Icon, { name: "User" }) : kind === "named" ? /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Icon, { name: "Check" }) : /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(RecallIcon, {});
  const what = t(kind === "recall" && stepId ? "kind.step" : `kind.${kind}`);
  return /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("div", { className: "tb-entry", children: [
    /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("span", { className: "tb-entry-icon", children: icon }),
    /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("div", { className: "tb-grow", children: [
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("div", { className: "tb-clip", title: text, children: text || what }),
      /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("div", { className: "tb-entry-facts", children: [
        text && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("span", { children: what }),
        /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("span", { children: formatTime(time) }),
        item.withRepository && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("span", { className: "tb-tag", children: t("git.included") }),
        state === "pending" && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("span", { children: t("pending") }),
        state === "failed" && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("span", { className: "tb-failed", children: t("noCheckpoint") }),
        changed > 0 && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("button", { type: "button", className: "tb-link", "aria-expanded": filesOpen, onClick: toggleFiles, children: t("filesChanged", { count: changed }) }),
        kind === "message" && steps > 0 && /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("button", { type: "button", className: "tb-link", "aria-expanded": stepsOpen, onClick: toggleSteps, children: [
          t("stepCount", { count: steps }),
          /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Icon, { name: stepsOpen ? "ChevronDown" : "ChevronRight", size: 12 })
        ] })
      ] }),
      filesOpen && /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("ul", { className: "tb-entry-changes", children: [
        changes.map(({ path, action }) => /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("li", { children: [
          /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Path, { path }),
          /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(OutsideTag, { path }),
          /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("span", { "data-action": action, children: t(`did.${action}`) })
        ] }, path)),
        changed > changes.length && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("li", { className: "tb-muted", children: t("more", { count: changed - changes.length }) })
      ] })
    ] }),
    question?.purpose === "message" && changed > 0 && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(import_dsh_client_ui_primitives8.Button, { variant: "ghost", size: "sm", onClick: () => ask({ ...question, only: true }), children: t("scope.only") }),
    question && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(import_dsh_client_ui_primitives8.Button, { variant: "outline", size: "sm", onClick: () => ask(question), children: t(question.purpose === "undo" ? "undoAsk" : "goBack") })
  ] });
}

// src/recall/history/rows.ts
function* stepRows(step, diffs2) {
  yield { type: "step", key: `step:${step.id}`, depth: 1, step };
  for (const change2 of step.changes) {
    const key = `file:${step.id}:${change2.path}`;
    const loaded = diffs2.get(key);
    yield { type: "file", key, depth: 2, step, change: change2, diff: loaded?.diff, open: loaded !== void 0 };
    if (loaded) yield* diffRows(key, 0, loaded);
  }
  const count = step.changed - step.changes.length;
  if (count > 0) yield { type: "summary", key: `more:${step.id}`, depth: 0, text: t("more", { count }) };
}
function* layOut2(items, steps, diffs2) {
  for (const item of items.toReversed()) {
    yield { type: "entry", key: item.id, depth: 0, item };
    const answer2 = item.kind === "message" && steps.get(item.messageId);
    if (!answer2) continue;
    if (!answer2.data) yield { type: "summary", key: `steps:${item.id}`, depth: 0, text: answer2.error };
    for (const step of answer2.data?.items.toReversed() ?? []) yield* stepRows(step, diffs2);
  }
}

// src/recall/history/Steps.tsx
var import_react21 = require("react");
var import_jsx_runtime22 = require("react/jsx-runtime");
var NEWS = ["steps.changed", "checkpoints.changed"];
function StepsWatch({ sessionId, messageId, onAnswer }) {
  const answer2 = useQuery("steps/list", { sessionId, messageId }, NEWS);
  (0, import_react21.useEffect)(() => onAnswer(answer2), [answer2]);
  return null;
}
function StepRow({ sessionId, step }) {
  const { number, summary, state, reason, changed } = step;
  const question = aboutStep(sessionId, step);
  return /* @__PURE__ */ (0, import_jsx_runtime22.jsxs)("div", { className: "tb-step", role: "group", "aria-label": t("step", { number }), children: [
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("span", { className: "tb-step-number", children: number }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("span", { className: "tb-step-tools tb-clip", children: toolsOf(step) }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("span", { className: "tb-clip tb-grow", title: summary, children: summary }),
    state === "pending" && /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("span", { className: "tb-row-note", children: t("pending") }),
    state === "failed" && /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("span", { className: "tb-failed", title: reason ? noticeText(reason) : void 0, children: t("noCheckpoint") }),
    state === "ready" && changed > 0 && /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("button", { type: "button", className: "tb-link", onClick: () => ask({ ...question, only: true }), children: t("scope.only") }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("button", { type: "button", className: "tb-link", onClick: () => ask(question), children: t("backToHere") })
  ] });
}
function StepFile({ row: { change: change2, diff, open }, toggle }) {
  return /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("div", { className: "tb-row tb-row-file", onKeyDown: ({ key }) => key === (open ? "ArrowLeft" : "ArrowRight") && toggle(), children: /* @__PURE__ */ (0, import_jsx_runtime22.jsxs)("button", { type: "button", "aria-expanded": open, onClick: toggle, children: [
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Path, { path: change2.path }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(OutsideTag, { path: change2.path }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("span", { className: "tb-grow" }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(LineCounts, { diff }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)("span", { className: "tb-row-note", "data-action": change2.action, children: t(`did.${change2.action}`) }),
    /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Icon, { name: open ? "ChevronDown" : "ChevronRight", size: 12 })
  ] }) });
}

// src/recall/history/History.tsx
var import_jsx_runtime23 = require("react/jsx-runtime");
var NEWS2 = ["checkpoint.pending", "checkpoint.ready", "checkpoint.failed", "checkpoints.changed", "steps.changed", "recall.completed"];
function toggled(open, key) {
  const next = new Map(open);
  return next.delete(key) ? next : next.set(key, {});
}
var filled = (open, key, value) => open.has(key) ? new Map(open).set(key, value) : open;
function NewCheckpoint({ sessionId }) {
  const [label, setLabel] = (0, import_react22.useState)("");
  const [saving, setSaving] = (0, import_react22.useState)(false);
  const [error, setError] = (0, import_react22.useState)();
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
  return /* @__PURE__ */ (0, import_jsx_runtime23.jsxs)(import_jsx_runtime23.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime23.jsxs)(
      "form",
      {
        className: "tb-new-checkpoint",
        onSubmit: (event) => {
          event.preventDefault();
          void save();
        },
        children: [
          /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(
            import_dsh_client_ui_primitives9.Input,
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
          /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(import_dsh_client_ui_primitives9.Button, { type: "submit", variant: "outline", disabled: saving || label.trim() === "", icon: saving ? /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(Spinner, {}) : void 0, children: t("saveCheckpoint") })
        ]
      }
    ),
    error && /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(Banner, { tone: "error", children: error })
  ] });
}
function Entries({ sessionId, items }) {
  const [filesOf, setFilesOf] = (0, import_react22.useState)();
  const [steps, setSteps] = (0, import_react22.useState)(/* @__PURE__ */ new Map());
  const [diffs2, setDiffs] = (0, import_react22.useState)(/* @__PURE__ */ new Map());
  const locale = useLocale();
  const rows = (0, import_react22.useMemo)(() => [...layOut2(items, steps, diffs2)], [items, steps, diffs2, locale]);
  function toggleDiff({ key, step, change: change2, open }) {
    setDiffs(toggled(diffs2, key));
    if (open) return;
    call("steps/diff", { sessionId, stepId: step.id, path: change2.path }).then((diff) => ({ diff }), (failure) => ({ error: errorText(failure) })).then((loaded) => setDiffs((now) => filled(now, key, loaded)));
  }
  function draw(row) {
    if (row.type === "step") return /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(StepRow, { sessionId, step: row.step });
    if (row.type === "file") return /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(StepFile, { row, toggle: () => toggleDiff(row) });
    if (row.type !== "entry") return /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(DiffView, { row });
    const { id, messageId } = row.item;
    return /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(
      Entry,
      {
        sessionId,
        item: row.item,
        filesOpen: filesOf === id,
        stepsOpen: steps.has(messageId),
        toggleFiles: () => setFilesOf(filesOf === id ? void 0 : id),
        toggleSteps: () => setSteps(toggled(steps, messageId))
      }
    );
  }
  return /* @__PURE__ */ (0, import_jsx_runtime23.jsxs)(import_jsx_runtime23.Fragment, { children: [
    [...steps.keys()].map((id) => /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(StepsWatch, { sessionId, messageId: id, onAnswer: (answer2) => setSteps((now) => filled(now, id, answer2)) }, id)),
    /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(WindowedList, { label: t("history"), className: "tb-history", items: rows, itemKey: ({ key }) => key, rowHeight: 30, children: (row) => /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(Indented, { depth: row.depth, children: draw(row) }) })
  ] });
}
function History({ sessionId, close }) {
  const { data, error } = useQuery("history/list", { sessionId }, NEWS2);
  return /* @__PURE__ */ (0, import_jsx_runtime23.jsxs)(Dialog, { title: t("history"), size: "medium", onClose: close, children: [
    /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(NewCheckpoint, { sessionId }),
    error && /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(Banner, { tone: "error", children: error }),
    data?.items.length ? /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(Entries, { sessionId, items: data.items }) : !error && /* @__PURE__ */ (0, import_jsx_runtime23.jsx)("div", { className: "tb-empty", children: data ? t("noHistory") : common("loading") })
  ] });
}
function HistoryButton({ sessionId }) {
  if (!useOffered(sessionId)) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(IconButton, { label: t("history"), onClick: () => showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(History, { sessionId, close })), children: /* @__PURE__ */ (0, import_jsx_runtime23.jsx)(HistoryIcon, {}) });
}

// src/recall/Message.tsx
var import_dsh_client_ui_primitives11 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react25 = require("react");
var import_react_dom2 = require("react-dom");

// src/recall/Editor.tsx
var import_dsh_client_ui_primitives10 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react23 = require("react");
var import_jsx_runtime24 = require("react/jsx-runtime");
function Editor({ text, attachments, onChange, onCancel, onSubmit }) {
  const area = (0, import_react23.useRef)(null);
  const [edited, setEdited] = (0, import_react23.useState)(text);
  const empty = edited.trim() === "" && attachments === 0;
  (0, import_react23.useEffect)(() => {
    area.current.focus();
    area.current.setSelectionRange(text.length, text.length);
  }, []);
  function change2(next) {
    setEdited(next);
    onChange(next);
  }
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
  return /* @__PURE__ */ (0, import_jsx_runtime24.jsxs)("div", { className: "tb-editor", onKeyDown, children: [
    /* @__PURE__ */ (0, import_jsx_runtime24.jsx)("textarea", { ref: area, "aria-label": t("editedText"), value: edited, onChange: (event) => change2(event.target.value) }),
    /* @__PURE__ */ (0, import_jsx_runtime24.jsxs)("div", { children: [
      attachments > 0 && /* @__PURE__ */ (0, import_jsx_runtime24.jsx)(Icon, { name: "Paperclip", size: 14 }),
      /* @__PURE__ */ (0, import_jsx_runtime24.jsx)("span", { className: "tb-grow", children: attachments > 0 && t("keptAttachments", { count: attachments }) }),
      /* @__PURE__ */ (0, import_jsx_runtime24.jsx)(import_dsh_client_ui_primitives10.Button, { variant: "outline", size: "sm", onClick: onCancel, children: common("cancel") }),
      /* @__PURE__ */ (0, import_jsx_runtime24.jsx)(import_dsh_client_ui_primitives10.Button, { variant: "primary", size: "sm", disabled: empty, onClick: () => onSubmit(edited), children: t("review") })
    ] })
  ] });
}

// src/recall/Pager.tsx
var import_react24 = require("react");
var import_jsx_runtime25 = require("react/jsx-runtime");
function useVersions(sessionId) {
  return useQuery("versions/list", { sessionId }, ["recall.completed", "trash.changed"]).data?.items ?? [];
}
function Pager({ sessionId, versions }) {
  const [switching, setSwitching] = (0, import_react24.useState)(false);
  const { current, sessionIds } = versions;
  function go(index) {
    setSwitching(true);
    switchVersion(sessionId, versions, index).catch(toastError).finally(() => setSwitching(false));
  }
  return /* @__PURE__ */ (0, import_jsx_runtime25.jsxs)("span", { className: "tb-pager", role: "group", "aria-label": t("versions"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(IconButton, { label: t("previousVersion"), disabled: switching || current === 0, onClick: () => go(current - 1), children: /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Icon, { name: "ChevronLeft", size: 14 }) }),
    current + 1,
    "/",
    sessionIds.length,
    /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(IconButton, { label: t("nextVersion"), disabled: switching || current === sessionIds.length - 1, onClick: () => go(current + 1), children: /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Icon, { name: "ChevronRight", size: 14 }) })
  ] });
}
function MessagePager({ sessionId, messageId }) {
  const all = useVersions(sessionId);
  (0, import_react24.useEffect)(() => {
    if (all.some((versions2) => versions2.messageId === null)) refetch();
  }, [messageId]);
  const versions = all.find((item) => item.messageId === messageId);
  return versions ? /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Pager, { sessionId, versions }) : null;
}
function AboveComposer({ sessionId }) {
  const versions = useVersions(sessionId).find(({ messageId }) => messageId === null);
  if (!versions) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime25.jsxs)("div", { className: "tb-open-end", children: [
    t("versions"),
    /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(Pager, { sessionId, versions })
  ] });
}
function OpenEndPager({ sessionId }) {
  return useOffered(sessionId) ? /* @__PURE__ */ (0, import_jsx_runtime25.jsx)(AboveComposer, { sessionId }) : null;
}

// src/recall/Message.tsx
var import_jsx_runtime26 = require("react/jsx-runtime");
function FailedCheckpoint({ sessionId, messageId }) {
  const { data } = useQuery("checkpoints/list", { sessionId }, ["checkpoint.failed"]);
  const checkpoint = data?.items.find((item) => item.messageId === messageId);
  if (checkpoint?.state !== "failed") return null;
  return /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(import_dsh_client_ui_primitives11.Tooltip, { label: checkpoint.reason ? noticeText(checkpoint.reason) : t("noCheckpoint"), side: "bottom", children: /* @__PURE__ */ (0, import_jsx_runtime26.jsx)("span", { className: "tb-failed", role: "img", "aria-label": t("noCheckpoint"), tabIndex: 0, children: /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(Icon, { name: "Warning", size: 14 }) }) });
}
function Message({ host: { sessionId, node }, children }) {
  const offered = useOffered(sessionId);
  const stock = (0, import_react25.useRef)(null);
  const [row, setRow] = (0, import_react25.useState)(null);
  const [editing, setEditing] = (0, import_react25.useState)(false);
  (0, import_react25.useLayoutEffect)(() => setRow(actionRow(stock.current)));
  const target = { messageId: node.id };
  const { content } = node.data;
  const text = content.map((block) => block.type === "text" ? block.text : "").join("");
  const className = row?.querySelector(":scope > button")?.className ?? "tb-icon-button";
  function closeEditor() {
    noteEdit(sessionId, node.id);
    setEditing(false);
  }
  function stopEditing() {
    (0, import_react_dom2.flushSync)(closeEditor);
    stock.current?.parentElement?.querySelector("[data-takeback=edit]")?.focus();
  }
  const controls = offered && /* @__PURE__ */ (0, import_jsx_runtime26.jsxs)(import_jsx_runtime26.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(IconButton, { label: t("recall"), className, onClick: () => ask({ purpose: "message", sessionId, target, text }), children: /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(RecallIcon, {}) }),
    /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(IconButton, { label: t("edit"), className, "data-takeback": "edit", onClick: () => setEditing(true), children: /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(Icon, { name: "Edit" }) }),
    /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(MessagePager, { sessionId, ...target }),
    /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(FailedCheckpoint, { sessionId, ...target })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime26.jsxs)(import_jsx_runtime26.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime26.jsx)("div", { ref: stock, style: { display: editing ? "none" : "contents" }, children }),
    editing && /* @__PURE__ */ (0, import_jsx_runtime26.jsx)(
      Editor,
      {
        text,
        attachments: content.filter(({ type }) => type !== "text").length,
        onChange: (edit) => noteEdit(sessionId, node.id, edit),
        onCancel: stopEditing,
        onSubmit: (edit) => ask({ purpose: "edit", sessionId, target, text: edit }, closeEditor)
      }
    ),
    row ? (0, import_react_dom2.createPortal)(controls, row) : controls && /* @__PURE__ */ (0, import_jsx_runtime26.jsx)("div", { className: "tb-own-actions", children: controls })
  ] });
}

// src/recall/OtherFiles.tsx
var import_jsx_runtime27 = require("react/jsx-runtime");
function Offer({ sessionId }) {
  const checkpointId = useQuery("versions/files", { sessionId }, [...MOVES, "checkpoint.ready"]).data?.checkpointId;
  if (!checkpointId) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime27.jsxs)("div", { className: "tb-other-files", role: "note", children: [
    /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("span", { children: t("otherFiles") }),
    /* @__PURE__ */ (0, import_jsx_runtime27.jsx)("button", { type: "button", className: "tb-link", onClick: () => ask({ purpose: "version", sessionId, target: { checkpointId } }), children: t("bringFiles") })
  ] });
}
function OtherFiles({ sessionId }) {
  return useOffered(sessionId) ? /* @__PURE__ */ (0, import_jsx_runtime27.jsx)(Offer, { sessionId }) : null;
}

// src/recall/plan/plan.css
var plan_default = ".tb-plan { display: contents; }\n/* Holds the focus until there is a plan, so that an early Enter presses nothing. */\n.tb-plan-focus { position: absolute; outline: 0; }\n.tb-plan blockquote {\n  display: -webkit-box; flex: none; margin: 0; padding-left: 12px; border-left: 2px solid var(--dsw-alias-border-l3); overflow: hidden;\n  color: var(--tb-secondary); overflow-wrap: anywhere; -webkit-box-orient: vertical; -webkit-line-clamp: 2;\n}\n.tb-plan .tb-banner ul { min-width: 0; margin: 0; padding: 0; font-weight: 500; list-style-position: inside; }\n.tb-plan .tb-banner .tb-checkbox { justify-self: start; font-weight: 500; }\n.tb-plan .tb-banner > .tb-checkbox { flex: none; }\n.tb-losses { display: grid; gap: 6px; font-weight: 600; }\n.tb-to-run { display: inline-flex; align-items: baseline; gap: 8px; max-width: 100%; }\n.tb-to-run > code { padding: 0 6px; border-radius: 6px; background: color-mix(in srgb, currentColor 12%, transparent); font-family: var(--tb-mono); font-size: 12px; user-select: all; }\n.tb-plan-effect { color: var(--tb-secondary); font-size: 13px; }\n.tb-plan-status { display: flex; align-items: center; gap: 8px; color: var(--tb-muted); font-size: 13px; }\n/* Room for code, once there is some to read. */\n.tb-modal-medium[role]:has(.tb-diff-line, .tb-row-file [aria-expanded='true']) { width: min(820px, 100%); }\n\n.tb-files { display: flex; flex-direction: column; min-height: 0; overflow: hidden; border: 1px solid var(--tb-border); border-radius: var(--tb-radius); font-size: 13px; }\n.tb-files:has([role='listitem']:nth-child(4)) { min-height: 128px; }\n.tb-files-head { display: flex; flex: none; align-items: center; gap: 12px; height: 36px; padding: 0 12px; color: var(--tb-secondary); }\n.tb-files-head > .tb-checkbox { margin-right: -4px; }\n.tb-files > .tb-list { max-height: 420px; border-top: 1px solid var(--tb-border); }\n\n.tb-git > .tb-files-head > .tb-checkbox { color: var(--tb-text); }\n.tb-files.tb-git > .tb-list { max-height: 196px; }\n.tb-git .tb-row-git-change { padding-right: 28px; }\n.tb-git-detail { padding: 0 28px 5px 35px; color: var(--tb-muted); font-size: 12px; line-height: 18px; overflow-wrap: anywhere; }\n.tb-git-detail[data-possible='false'] { color: var(--tb-warn); }\n.tb-git-subject { padding-left: 8px; border-left: 2px solid var(--tb-border); color: var(--tb-secondary); }\n/* Where room is short, git gives way before the files do, down to its first rows. */\n.tb-files.tb-git { flex-shrink: 2; min-height: 67px; }\n.tb-files.tb-git:has([role='listitem']:nth-child(2), .tb-git-detail) { min-height: 90px; }\n.tb-files.tb-git:has([role='listitem']:nth-child(3)) { min-height: 110px; }\n\n.tb-dialog [data-action='modify'], .tb-dialog [data-action='modified'] { color: var(--tb-accent); }\n.tb-dialog [data-action='restore'], .tb-dialog [data-action='added'] { color: var(--tb-good); }\n.tb-dialog [data-action='delete'], .tb-dialog [data-action='deleted'] { color: var(--tb-bad); }\n\n.tb-row { display: flex; align-items: center; gap: 8px; height: 30px; padding: 0 10px 0 calc(12px + var(--tb-depth) * 18px); }\n.tb-row:has(> button):hover { background: var(--tb-hover); }\n.tb-row > button {\n  display: flex; flex: 1; align-items: center; gap: 6px; min-width: 0; height: 100%; padding: 0; border: 0; outline: 0;\n  background: none; color: inherit; font: inherit; text-align: start; cursor: pointer;\n}\n.tb-row:has(> button:focus-visible) { outline: 2px solid var(--tb-accent); outline-offset: -2px; }\n.tb-row .tb-icon { color: var(--tb-muted); }\n.tb-row-note { flex: none; color: var(--tb-muted); font-size: 12px; }\n.tb-row-section { background: color-mix(in srgb, var(--tb-hover) 60%, transparent); color: var(--tb-secondary); font-size: 12px; }\n.tb-row-uncovered { padding-right: 28px; color: var(--tb-secondary); }\n.tb-row-uncovered[data-reason='conflict'] > .tb-row-note { color: var(--tb-bad); }\n.tb-row-uncovered > [data-since='deleted'] { color: var(--tb-bad); }\n.tb-no-box { flex: none; width: 15px; }\n.tb-line-counts { flex: none; margin-right: 6px; font: 12px var(--tb-mono); }\n\n.tb-path { display: flex; min-width: 0; }\n.tb-path > span { overflow: hidden; text-overflow: ellipsis; white-space: pre; }\n.tb-path > :first-child { color: var(--tb-muted); }\n/* An absolute path loses its beginning, which says the least. */\n.tb-path[data-outside='true'] > :first-child { direction: rtl; }\n.tb-path > :last-child { flex: none; max-width: 100%; }\n\n.tb-diff { display: flex; font-size: 12px; line-height: 20px; }\n.tb-diff-head, .tb-diff-summary { align-items: center; gap: 8px; padding: 3px 12px 3px calc(35px + var(--tb-depth) * 18px); color: var(--tb-muted); }\n.tb-diff-summary { overflow-wrap: anywhere; }\n.tb-diff-head { justify-content: space-between; background: color-mix(in srgb, var(--tb-accent) 7%, transparent); white-space: pre; }\n.tb-diff-line { font-family: var(--tb-mono); }\n.tb-diff-line > :first-child { flex: none; width: 48px; color: var(--tb-muted); text-align: end; user-select: none; }\n.tb-diff-line > :nth-child(2) { flex: none; width: 24px; text-align: center; user-select: none; }\n.tb-diff-line > code { min-width: 0; padding-right: 12px; font: inherit; white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; }\n.tb-diff-line[data-sign='+'] { background: color-mix(in srgb, var(--dsw-alias-state-success-primary) 13%, transparent); }\n.tb-diff-line[data-sign='-'] { background: color-mix(in srgb, var(--tb-bad) 11%, transparent); }\n.tb-diff-line[data-chosen='false'] { opacity: 0.45; }\n";

// src/recall/recall.css
var recall_default = ".tb-own-actions { display: flex; align-items: center; justify-content: flex-end; gap: 8px; }\n.tb-failed { display: inline-flex; color: var(--tb-warn); }\n\n.tb-pager { display: inline-flex; align-items: center; gap: 2px; color: var(--tb-muted); font-size: 13px; font-variant-numeric: tabular-nums; }\n.tb-pager .tb-icon-button { width: 22px; }\n.tb-open-end, .tb-other-files {\n  display: flex; align-items: center; justify-content: flex-end; gap: 4px; box-sizing: border-box;\n  width: 100%; max-width: var(--dsh-composer-card-max-width, 780px); margin: 0 auto; padding: 0 12px;\n  color: var(--tb-muted); font-size: 13px;\n}\n/* Opaque, since the chat scrolls beneath it. */\n.tb-other-files {\n  flex-wrap: wrap; justify-content: space-between; column-gap: 12px; padding: 6px 16px; border-radius: var(--tb-radius);\n  background: color-mix(in srgb, var(--tb-accent) 9%, var(--dsw-alias-bg-base)); color: var(--tb-secondary); line-height: 22px;\n}\n\n[data-chat-call-id]:has(> .tb-back-to-here) { position: relative; }\n/* It lies over the end of the row's first line, so that no text moves when it appears. */\n.tb-back-to-here {\n  position: absolute; top: 0; right: 0; display: flex; align-items: center; gap: 4px; height: 24px; padding: 0 8px; border: 0; border-radius: 8px;\n  background: var(--dsw-alias-bg-base); box-shadow: -10px 0 8px var(--dsw-alias-bg-base); color: var(--tb-secondary);\n  font: inherit; font-size: 12px; cursor: pointer; opacity: 0;\n}\n.tb-back-to-here > svg { width: 13px; height: 13px; }\n[data-chat-call-id]:is(:hover, :has(:focus-visible)) > .tb-back-to-here { opacity: 1; }\n.tb-back-to-here:hover { background: linear-gradient(var(--tb-hover) 0 0), var(--dsw-alias-bg-base); color: var(--tb-text); }\n.tb-back-to-here:focus-visible { outline: 2px solid var(--tb-accent); outline-offset: -2px; }\n\n.tb-editor {\n  box-sizing: border-box; width: min(100%, 640px); margin-left: auto; padding: 10px 12px 10px 16px;\n  border-radius: var(--dsw-radius-xl, 22px); background: var(--dsw-specific-bubble);\n}\n.tb-editor:has(textarea:focus) { box-shadow: inset 0 0 0 1px var(--tb-accent); }\n.tb-editor textarea {\n  display: block; width: 100%; min-height: 44px; max-height: 50vh; padding: 0; border: 0; outline: 0; resize: none; field-sizing: content;\n  background: none; color: var(--tb-text); font: inherit; font-size: var(--dsh-content-font-size, 14px); line-height: 1.6;\n}\n.tb-editor > div { display: flex; align-items: center; gap: 8px; margin-top: 6px; color: var(--tb-muted); font-size: 12px; }\n\n.tb-new-checkpoint { display: flex; flex: none; align-items: center; gap: 8px; }\n.tb-new-checkpoint > :is(span, button) { box-sizing: border-box; height: 36px; }\n.tb-history { max-height: 440px; margin: 0 -12px; }\n.tb-entry { display: flex; align-items: flex-start; gap: 12px; padding: 7px 12px; border-radius: var(--tb-radius); }\n.tb-entry:hover { background: var(--tb-hover); }\n.tb-entry > button { flex: none; margin-top: 7px; }\n.tb-entry-icon {\n  display: grid; flex: none; place-items: center; width: 28px; height: 28px; margin-top: 7px;\n  border-radius: 14px; background: var(--tb-hover); color: var(--tb-secondary);\n}\n.tb-entry-facts { display: flex; flex-wrap: wrap; gap: 0 10px; color: var(--tb-muted); font-size: 12px; line-height: 20px; }\n.tb-entry-facts > * { white-space: nowrap; }\n.tb-entry-facts > .tb-link { display: inline-flex; align-items: center; gap: 2px; }\n.tb-entry-changes { margin: 4px 0; padding: 0; font-size: 12px; list-style: none; }\n.tb-entry-changes li { display: flex; align-items: center; gap: 8px; }\n.tb-entry-changes [data-action] { flex: none; margin-left: auto; }\n\n.tb-step { display: flex; align-items: center; gap: 12px; height: 30px; padding: 0 12px; border-top: 1px solid var(--dsw-alias-border-l1); font-size: 13px; }\n.tb-step:hover { background: var(--tb-hover); }\n.tb-step > :is(.tb-link, .tb-failed) { flex: none; font-size: 12px; }\n.tb-step-number { flex: none; min-width: 28px; color: var(--tb-muted); font-size: 12px; font-variant-numeric: tabular-nums; text-align: end; }\n.tb-step-tools { flex: none; max-width: 30%; margin-right: -4px; color: var(--tb-secondary); font: 12px var(--tb-mono); }\n.tb-history .tb-row-file { height: 24px; padding-left: 68px; color: var(--tb-secondary); font-size: 12px; }\n.tb-history .tb-diff { margin-left: 40px; }\n\n.tb-archived { display: flex; flex-direction: column; gap: 12px; min-width: 0; color: var(--tb-text); font-size: 14px; line-height: 22px; }\n.tb-archived h2 { margin: 0; font-size: 16px; font-weight: 500; line-height: 24px; }\n.tb-archived p { margin: 0; font-size: 13px; line-height: 20px; }\n.tb-archived .tb-entry-facts { flex-wrap: nowrap; }\n\n.tb-command { display: flex; gap: 8px; color: var(--tb-secondary); font-size: var(--dsh-content-font-size-secondary, 13px); line-height: 24px; white-space: nowrap; }\n.tb-command > svg { flex: none; margin-top: 4px; }\n.tb-command > span { color: var(--tb-muted); white-space: normal; overflow-wrap: anywhere; }\n.tb-command > span::before { content: '·'; margin-right: 8px; color: var(--tb-muted); }\n.tb-command[data-kind='error'] > span { color: var(--tb-bad); }\n";

// src/recall/StepActions.tsx
var import_react26 = require("react");
var import_react_dom3 = require("react-dom");
var import_jsx_runtime28 = require("react/jsx-runtime");
var BackToHere = (0, import_react26.memo)(function BackToHere2({ sessionId, row }) {
  useLocale();
  const finding = (0, import_react26.useRef)(false);
  async function open() {
    if (finding.current) return;
    finding.current = true;
    await call("steps/find", { sessionId, callId: callIdOf(row) }).then((step) => ask(aboutStep(sessionId, step)), toastError);
    finding.current = false;
  }
  return (0, import_react_dom3.createPortal)(
    /* @__PURE__ */ (0, import_jsx_runtime28.jsxs)("button", { type: "button", className: "tb-back-to-here", onClick: open, children: [
      /* @__PURE__ */ (0, import_jsx_runtime28.jsx)(RecallIcon, {}),
      t("backToHere")
    ] }),
    row
  );
});
var OnEachRow = (0, import_react26.memo)(function OnEachRow2({ sessionId }) {
  return useToolRows().map((row) => /* @__PURE__ */ (0, import_jsx_runtime28.jsx)(BackToHere, { sessionId, row }, callIdOf(row)));
});
function StepActions() {
  useHostList(sessionList());
  const sessionId = currentSession();
  return useOffered(sessionId ?? "") && sessionId ? /* @__PURE__ */ (0, import_jsx_runtime28.jsx)(OnEachRow, { sessionId }) : null;
}

// src/recall/index.ts
var COMMANDS = ["checkpoint", "recall", "undo-recall"];
function register2() {
  addStyles(recall_default + plan_default);
  for (const kind of ["user", "steering"]) wrapSlot("conversation.chat.node", kind, Message);
  slot("shell.overlay", { id: "takeback-steps" }, StepActions);
  slot("conversation.session.header.utilities", { id: "takeback-history", order: 50 }, HistoryButton);
  slot("conversation.input.dock", { id: "takeback-versions", order: -50 }, OpenEndPager);
  slot("conversation.input.dock", { id: "takeback-files", order: -60 }, OtherFiles);
  if (!hasArchiveView) slot("settings.section", { id: "takeback-archived", order: 91, label: () => t("archived") }, Archived);
  for (const key of COMMANDS) slot("conversation.chat.commandview", { key }, CommandResult);
  slot("conversation.input.dock", { id: "takeback-composer" }, ComposerWatch);
  followOtherPages();
  followCommands();
  describeCommands(COMMANDS, (message) => noticeText({ message }));
}

// src/settings/Page.tsx
var import_react35 = require("react");

// src/settings/Coverage.tsx
var import_react29 = require("react");

// src/settings/Held.tsx
var import_dsh_client_ui_primitives13 = require("@deepseek-ai/dsh-client-ui-primitives");

// src/settings/Confirm.tsx
var import_dsh_client_ui_primitives12 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react27 = require("react");
var import_jsx_runtime29 = require("react/jsx-runtime");
function Confirm({ title: title2, action, run, close, children }) {
  const [busy, setBusy] = (0, import_react27.useState)(false);
  const [refusal, setRefusal] = (0, import_react27.useState)();
  async function goAhead() {
    setBusy(true);
    try {
      await run();
      close();
    } catch (failure) {
      setRefusal(errorText(failure));
      setBusy(false);
    }
    refetch();
  }
  const footer = /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)(import_jsx_runtime29.Fragment, { children: [
    busy && /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Spinner, {}),
    /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(import_dsh_client_ui_primitives12.Button, { variant: "outline", "data-modal-autofocus": true, disabled: busy, onClick: close, children: common("cancel") }),
    /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(import_dsh_client_ui_primitives12.Button, { variant: "outline", className: "tb-settings-danger", disabled: busy, onClick: goAhead, children: action })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime29.jsxs)(Dialog, { title: title2, onClose: close, footer, children: [
    children,
    refusal && /* @__PURE__ */ (0, import_jsx_runtime29.jsx)(Banner, { tone: "error", children: refusal })
  ] });
}

// src/settings/parts.tsx
var import_react28 = require("react");
var import_jsx_runtime30 = require("react/jsx-runtime");
var useSettings = () => useQuery("settings/get", {}, ["settings.changed"]);
var folderName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;
function Waiting({ error, children }) {
  if (error) return /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Banner, { tone: "error", children: error });
  return /* @__PURE__ */ (0, import_jsx_runtime30.jsxs)("div", { className: "tb-empty", children: [
    /* @__PURE__ */ (0, import_jsx_runtime30.jsx)(Spinner, {}),
    children ?? common("loading")
  ] });
}
var Job = class extends Store {
  constructor(op, request = () => ({})) {
    super({});
    this.op = op;
    this.request = request;
  }
  op;
  request;
  start = async () => {
    this.set({ running: true });
    try {
      this.set({ answer: await call(this.op, this.request()) });
    } catch (failure) {
      this.set({ error: errorText(failure) });
    }
    refetch();
  };
  forget = () => this.set({});
};
function useProgress(...tasks) {
  const [progress, setProgress] = (0, import_react28.useState)();
  useEvent("progress", (event) => tasks.includes(event.task) && setProgress(event));
  return progress;
}
function Bar({ label, value, role = "progressbar" }) {
  const percent = value === void 0 ? void 0 : Math.round(Math.min(value, 1) * 100);
  return /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("div", { className: "tb-settings-bar", role, "aria-label": label, "aria-valuenow": percent, children: /* @__PURE__ */ (0, import_jsx_runtime30.jsx)("div", { style: percent === void 0 ? void 0 : { width: `${percent}%` } }) });
}

// src/settings/strings.ts
var t2 = strings({
  title: { en: "Checkpoints", zh: "检查点" },
  view: { en: "View", zh: "视图" },
  settingsView: { en: "Settings", zh: "设置" },
  coverageView: { en: "Coverage", zh: "保护范围" },
  excludesView: { en: "Exclude list", zh: "排除列表" },
  storageView: { en: "Storage", zh: "存储" },
  doctorView: { en: "Doctor", zh: "诊断" },
  takingGroup: { en: "Taking checkpoints", zh: "创建检查点" },
  ignoredGroup: { en: "Data that git ignores", zh: "被 git 忽略的数据" },
  ignoredHint: {
    en: "It is stored within this budget for each workspace, the smallest folders first. Coverage shows what is left out.",
    zh: "每个工作区在此配额内保存这些数据，较小的文件夹优先。未保存的内容可在“保护范围”中查看。"
  },
  recallGroup: { en: "Recall", zh: "撤回" },
  limitsGroup: { en: "Limits", zh: "保留上限" },
  storeGroup: { en: "Clean-up and location", zh: "清理与位置" },
  limitsHint: {
    en: "A limit applies at once, and you are asked first if it deletes anything. 0 means none. Labelled checkpoints are never dropped, and what an undo needs is kept for at least a week.",
    zh: "上限立即生效；若会删除内容，将先征求你的确认。0 表示不限。带标签的检查点不会被清除，撤销所需的检查点至少保留一周。"
  },
  snapshotEnabled: { en: "Checkpoint before each message", zh: "每条消息前创建检查点" },
  snapshotEnabledHint: { en: "When off, a recall can take back only the conversation.", zh: "关闭后，撤回只能回退对话。" },
  maxFileBytes: { en: "Largest file", zh: "单个文件上限" },
  maxFileBytesHint: { en: "A larger one is neither stored nor changed by a recall.", zh: "更大的文件不会被保存，撤回时也不会改动。" },
  maxWorkspaceBytes: { en: "Largest workspace", zh: "工作区大小上限" },
  maxWorkspaceBytesHint: { en: "A larger one gets no checkpoints.", zh: "更大的工作区不会创建检查点。" },
  maxWorkspaceFiles: { en: "Most files in a workspace", zh: "工作区文件数上限" },
  maxWorkspaceFilesHint: { en: "Excluded files do not count.", zh: "已排除的文件不计入。" },
  maxRepositoryBytes: { en: "Most git history kept", zh: "保留的 git 历史上限" },
  maxRepositoryBytesHint: {
    en: "A repository’s objects are kept up to this size, so that a deleted .git can come back. 0 keeps none.",
    zh: "每个仓库的对象在此大小内保留，以便恢复被删除的 .git。0 表示完全不保留。"
  },
  maxIgnoredBytes: { en: "Most ignored data", zh: "被忽略数据的大小上限" },
  maxIgnoredBytesHint: { en: "0 stores no ignored folder and no large ignored file.", zh: "0 表示不保存任何被忽略的文件夹和被忽略的大文件。" },
  maxIgnoredFiles: { en: "Most ignored files", zh: "被忽略文件的数量上限" },
  maxIgnoredFilesHint: { en: "0 stores no ignored folder and no large ignored file.", zh: "0 表示不保存任何被忽略的文件夹和被忽略的大文件。" },
  rebuildableFolders: { en: "Folders that can be rebuilt", zh: "可以重新生成的文件夹" },
  rebuildableFoldersHint: {
    en: "One name a line. A folder of such a name is not stored if git ignores it.",
    zh: "每行一个名称。同名文件夹若被 git 忽略，则不会被保存。"
  },
  gateTimeoutMs: { en: "Longest wait for a checkpoint", zh: "等待检查点的最长时间" },
  gateTimeoutMsHint: { en: "After this the agent goes on, and the message has none.", zh: "超时后智能体继续工作，该消息没有检查点。" },
  refillDraft: { en: "Put the message back in the composer", zh: "将消息放回输入框" },
  refillDraftHint: { en: "A recalled message returns as a draft.", zh: "被撤回的消息会恢复为草稿。" },
  archiveOriginal: { en: "Archive the original conversation", zh: "归档原对话" },
  archiveOriginalHint: { en: "When off, it stays in the list beside the new one.", zh: "关闭后，原对话与新对话一同留在列表中。" },
  editSubmitsImmediately: { en: "Send an edited message at once", zh: "编辑消息后立即发送" },
  editSubmitsImmediatelyHint: { en: "When off, it waits in the composer.", zh: "关闭后，消息会留在输入框中。" },
  maxStoreBytes: { en: "Disk space for all checkpoints", zh: "检查点总占用上限" },
  maxStoreBytesHint: { en: "The oldest go first.", zh: "最早的最先清除。" },
  maxSnapshotsPerWorkspace: { en: "Checkpoints per workspace", zh: "每个工作区的检查点数" },
  maxSnapshotsPerWorkspaceHint: { en: "The latest are kept.", zh: "保留最新的检查点。" },
  retentionDays: { en: "Keep checkpoints for", zh: "检查点保留时间" },
  retentionDaysHint: { en: "Older ones are dropped.", zh: "更早的会被清除。" },
  trashRetentionDays: { en: "Keep deleted sessions for", zh: "回收站保留时间" },
  trashRetentionDaysHint: { en: "Older ones are purged from the trash, for good.", zh: "更早删除的会话会被彻底删除，无法恢复。" },
  gcSnaps: { en: "Clean up after this many snapshots", zh: "累积多少个快照后清理" },
  gcSnapsHint: { en: "It runs only while nothing else does. 0 means never.", zh: "仅在空闲时运行，0 表示从不。" },
  gcHours: { en: "Clean up at least every", zh: "最长清理间隔" },
  gcHoursHint: { en: "If anything has changed. 0 means never.", zh: "有变化时才会运行，0 表示从不。" },
  storeRoot: { en: "Folder for the stores", zh: "存储文件夹" },
  storeRootHint: {
    en: "An absolute path. Existing checkpoints move there in the background, and work meanwhile.",
    zh: "需为绝对路径。现有检查点会在后台迁移，期间照常可用。"
  },
  stateFolder: { en: "The plugin’s folder in the DSH home", zh: "DSH 主目录下的插件文件夹" },
  mib: { en: "MiB", zh: "MiB" },
  gib: { en: "GiB", zh: "GiB" },
  seconds: { en: "seconds", zh: "秒" },
  hours: { en: "hours", zh: "小时" },
  days: { en: "days", zh: "天" },
  reset: { en: "Reset", zh: "恢复默认" },
  resetOne: { en: "Reset “{name}”", zh: "将“{name}”恢复默认" },
  overridden: { en: "Set in cordis.patch.yml", zh: "由 cordis.patch.yml 指定" },
  askLimit: { en: "Set “{name}” to {value}?", zh: "要将“{name}”设为 {value} 吗？" },
  applyLimit: { en: "Set and delete", zh: "设置并删除" },
  limitDrops: { en: "These checkpoints will be dropped:", zh: "以下检查点将被清除：" },
  limitPurges: {
    en: ["This session will be purged from the trash:", "These {count} sessions will be purged from the trash:"],
    zh: "以下 {count} 个会话将从回收站中彻底删除："
  },
  limitShrinks: {
    en: "The stores are {size} larger than that. Unless compressing them is enough, the oldest checkpoints will be dropped until they fit.",
    zh: "现有存储超出该上限 {size}。若压缩后仍超出，将从最早的检查点开始清除，直到符合上限。"
  },
  final: { en: "This cannot be undone.", zh: "此操作无法撤销。" },
  settingsBroken: {
    en: "Correct the file in an editor. Until then it is not overwritten, and no limit drops anything.",
    zh: "请用编辑器修正该文件。在此之前它不会被覆盖，各项上限也不会清除任何内容。"
  },
  coverageIntro: {
    en: "Open a workspace to see what its latest checkpoint left out. A recall cannot bring that back.",
    zh: "展开工作区，可查看其最新检查点未保存的内容。撤回无法恢复这些内容。"
  },
  measuring: { en: "Measuring…", zh: "正在统计…" },
  allCovered: { en: "Nothing is left out, apart from caches and version control’s own data.", zh: "除缓存和版本控制自身的数据外，全部内容都已保存。" },
  sizeInFiles: { en: ["{size} in {count} file", "{size} in {count} files"], zh: "{size}，{count} 个文件" },
  atLeast: { en: "at least {size}", zh: "至少 {size}" },
  covered: { en: "Covered by your choice", zh: "已由你纳入保护" },
  "leftOut.excluded": { en: "Never stored: it is on the exclude list", zh: "已在排除列表中，永不保存" },
  "leftOut.too-large": { en: "Over the size limit", zh: "超过大小上限" },
  "leftOut.unreadable": { en: "Could not be read", zh: "无法读取" },
  "leftOut.ignored-folder": { en: "Ignored by git and not stored", zh: "被 git 忽略，且未保存" },
  "leftOut.ignored-large": { en: "Ignored by git, and over the budget", zh: "被 git 忽略，且超出配额" },
  "leftOut.not-recorded": { en: "Not recorded in the checkpoint", zh: "检查点中没有记录" },
  "leftOut.rebuildable": { en: "Can be rebuilt", zh: "可以重新生成" },
  "leftOut.build-output": { en: "Can be rebuilt", zh: "可以重新生成" },
  "leftOut.mounted": { en: "Another file system is mounted here", zh: "此处挂载着其他文件系统" },
  "leftOut.over-limit": { en: "Past the workspace’s limits", zh: "超出工作区上限" },
  "leftOut.changed-early": { en: "Changed before it could be stored", zh: "保存之前已被改动" },
  "treat.cover": { en: "Cover this", zh: "纳入保护" },
  "treat.never": { en: "Never store this", zh: "永不保存" },
  "treat.default": { en: "Stop covering", zh: "取消保护" },
  "treated.cover": { en: "{name} is covered from the next checkpoint.", zh: "{name} 将从下一个检查点起纳入保护。" },
  "treated.never": { en: "{name} is on the exclude list now. Remove its line there to take this back.", zh: "已将 {name} 加入排除列表。删除其中对应的一行即可取消。" },
  "treated.default": { en: "The usual rules apply to {name} again.", zh: "{name} 已恢复按常规规则处理。" },
  excludesIntro: {
    en: "What matches is never stored, and a recall never touches it. One pattern a line, as in .gitignore, for all workspaces.",
    zh: "匹配的路径不会被保存，撤回时也不会改动。每行一条规则，语法同 .gitignore，对所有工作区生效。"
  },
  excludes: { en: "Your patterns", zh: "自定义规则" },
  excludesHint: { en: "Kept in exclude.txt.", zh: "保存在 exclude.txt 中。" },
  baseExcludes: { en: "Base patterns", zh: "基础规则" },
  baseExcludesHint: {
    en: "They come first, so a line of yours that begins with ! can take one back.",
    zh: "它们先生效，可在自定义规则中用以 ! 开头的行取消。"
  },
  stillHeld: { en: ["{count} checkpoint still holds excluded files.", "{count} checkpoints still hold excluded files."], zh: "有 {count} 个检查点仍包含已排除的文件。" },
  heldUnknown: { en: "A store could not be searched for excluded files: {cause}", zh: "无法在某个存储中查找已排除的文件：{cause}" },
  removeHeld: { en: "Remove them…", zh: "移除…" },
  askRemove: { en: "Remove excluded files from all checkpoints?", zh: "要从所有检查点中移除已排除的文件吗？" },
  filesIn: { en: ["{count} file in {checkpoints}", "{count} files in {checkpoints}"], zh: "{checkpoints}中的 {count} 个文件" },
  morePaths: { en: "and {count} more", zh: "另有 {count} 项" },
  removeGoes: {
    en: "Every stored version of them goes, even one that exists nowhere else. The checkpoints keep all other files.",
    zh: "它们的所有已存版本都会被删除，即使别处已没有副本。检查点中的其他文件不受影响。"
  },
  remove: { en: "Remove", zh: "移除" },
  removed: { en: "Removed. Freed {size}.", zh: "已移除，释放了 {size}。" },
  save: { en: "Save", zh: "保存" },
  saved: { en: "Saved. It applies from the next checkpoint.", zh: "已保存，从下一个检查点起生效。" },
  used: { en: "{used} used", zh: "已使用 {used}" },
  usedOf: { en: "{used} of {limit} used", zh: "已使用 {used}，上限 {limit}" },
  clean: { en: "Clean up now", zh: "立即清理" },
  cleaning: { en: "Cleaning up…", zh: "正在清理…" },
  cleaningOne: { en: "Cleaning up {name}…", zh: "正在清理 {name}…" },
  freed: { en: "Freed {size}.", zh: "已释放 {size}。" },
  nothingFreed: { en: "There was nothing to free.", zh: "没有可释放的空间。" },
  dropped: { en: ["Dropped {count} checkpoint.", "Dropped {count} checkpoints."], zh: "已清除 {count} 个检查点。" },
  noStores: { en: "No checkpoints yet.", zh: "还没有检查点。" },
  checkpoints: { en: ["{count} checkpoint", "{count} checkpoints"], zh: "{count} 个检查点" },
  share: { en: "Disk space of {name}", zh: "{name} 的磁盘占用" },
  folderMissing: { en: "Folder not found", zh: "找不到文件夹" },
  storeMissing: { en: "Store not found", zh: "找不到存储" },
  sessions: { en: "Sessions", zh: "会话" },
  noSession: { en: "Without a session", zh: "不属于任何会话" },
  untitled: { en: "Untitled session", zh: "未命名会话" },
  beforeMessage: { en: "Before message {position}", zh: "第 {position} 条消息之前" },
  messageKind: { en: "Before a message", zh: "某条消息之前" },
  namedKind: { en: "Taken by hand", zh: "手动创建" },
  safetyKind: { en: "Before a recall", zh: "撤回之前" },
  importedKind: { en: "Imported", zh: "已导入" },
  largest: { en: "Largest files", zh: "最大的文件" },
  exclude: { en: "Exclude this", zh: "排除此文件" },
  excludeOne: { en: "Exclude {name}", zh: "排除 {name}" },
  excluded: { en: "Excluded", zh: "已排除" },
  nowExcluded: {
    en: "Added {pattern} to the exclude list. Existing checkpoints hold the file until you remove it.",
    zh: "已将 {pattern} 加入排除列表。在你移除之前，现有检查点仍包含该文件。"
  },
  damaged: { en: "Set aside as damaged", zh: "因损坏而搁置" },
  damagedHint: {
    en: "Nothing uses these any more. They are kept in case you want to rescue something.",
    zh: "它们已不再使用，保留只是为了方便你抢救数据。"
  },
  allOf: { en: "the checkpoints of “{name}”", zh: "“{name}”的检查点" },
  checkpointOf: { en: "the checkpoint “{name}”", zh: "检查点“{name}”" },
  delete: { en: "Delete", zh: "删除" },
  deleteWhat: { en: "Delete {what}", zh: "删除{what}" },
  askDelete: { en: "Delete {what}?", zh: "要删除{what}吗？" },
  deleteGoes: {
    en: ["Files can no longer go back to this checkpoint.", "Files can no longer go back to these {count} checkpoints, labelled ones included."],
    zh: "文件将无法再回到这 {count} 个检查点（包括带标签的）。"
  },
  deleteStays: {
    en: "This cannot be undone. Your files and conversations do not change, so file names that appear in a conversation stay there.",
    zh: "此操作无法撤销。你的文件和对话不会改动，因此对话中出现过的文件名仍会保留。"
  },
  deleted: { en: "Deleted. Freed {size}.", zh: "已删除，释放了 {size}。" },
  checking: { en: "Reading every store…", zh: "正在检查所有存储…" },
  checkAgain: { en: "Check again", zh: "重新检查" },
  copy: { en: "Copy report", zh: "复制报告" },
  copied: { en: "The report is on the clipboard.", zh: "报告已复制到剪贴板。" },
  notCopied: {
    en: "The browser refused to copy. Run dsh-takeback doctor in a terminal.",
    zh: "浏览器拒绝了复制。请在终端运行 dsh-takeback doctor。"
  },
  useCommand: { en: "Run dsh-takeback doctor in a terminal for the full report.", zh: "请在终端运行 dsh-takeback doctor 查看完整报告。" },
  safeToShare: {
    en: "The report holds no message text and no secret, so you can paste it into a bug report.",
    zh: "报告不含消息内容和密钥，可直接粘贴到问题反馈中。"
  },
  allWell: { en: "All is well.", zh: "一切正常。" },
  findings: { en: ["{count} thing needs a look.", "{count} things need a look."], zh: "有 {count} 项需要留意。" },
  okState: { en: "OK", zh: "正常" },
  warningState: { en: "Warning", zh: "警告" },
  problemState: { en: "Problem", zh: "问题" },
  pluginCheck: { en: "Plugin", zh: "插件" },
  gitCheck: { en: "Git", zh: "Git" },
  hostCheck: { en: "DSH", zh: "DSH" },
  profileCheck: { en: "Profile", zh: "配置档" },
  settingsCheck: { en: "Settings", zh: "设置" },
  catalogCheck: { en: "Catalog", zh: "目录数据库" },
  storesCheck: { en: "Stores", zh: "存储" },
  spaceCheck: { en: "Free space", zh: "可用空间" },
  failuresCheck: { en: "Failures", zh: "近期故障" },
  and: { en: " and ", zh: " 和 " },
  offer: {
    en: "There is history from {sources} here. Import it? The originals are only read.",
    zh: "发现了 {sources} 的历史记录。要导入吗？原数据只会被读取。"
  },
  foreignExcludes: { en: "dsh-recall-plugin excludes these, and checkpoints store them:", zh: "dsh-recall-plugin 排除了以下内容，但检查点仍会保存它们：" },
  excludeThem: { en: "Exclude them", zh: "同样排除" },
  decline: { en: "Store them", zh: "继续保存" },
  importAgain: { en: "Import what is new from {sources}.", zh: "从 {sources} 导入新增内容。" },
  import: { en: "Import", zh: "导入" },
  notNow: { en: "Not now", zh: "暂不导入" },
  importing: { en: "Importing…", zh: "正在导入…" },
  packing: { en: "Compressing what was imported…", zh: "正在压缩已导入的内容…" },
  importingCount: { en: "Importing… {done} of {total}", zh: "正在导入… {done} / {total}" },
  imported: { en: "Imported {checkpoints} and {sessions}.", zh: "已导入 {checkpoints}和 {sessions}。" },
  deletedSessions: { en: ["{count} deleted session", "{count} deleted sessions"], zh: "{count} 个已删除的会话" },
  known: { en: ["{count} was here already.", "{count} were here already."], zh: "{count} 项已存在。" },
  skipped: { en: "{count} skipped", zh: "已跳过 {count} 项" },
  moreSkipped: { en: "dsh-takeback import lists them all.", zh: "运行 dsh-takeback import 可查看全部。" }
});

// src/settings/Held.tsx
var import_jsx_runtime31 = require("react/jsx-runtime");
var justExcluded = new Store(false);
function Held() {
  const { data } = useQuery("excludes/held", {}, ["settings.changed", "storage.changed"]);
  if (!data) return null;
  const count = data.items.reduce((sum, item) => sum + item.checkpoints, 0);
  const action = /* @__PURE__ */ (0, import_jsx_runtime31.jsx)(import_dsh_client_ui_primitives13.Button, { variant: "outline", size: "sm", onClick: () => showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime31.jsx)(Removal, { held: data, close })), children: t2("removeHeld") });
  return /* @__PURE__ */ (0, import_jsx_runtime31.jsxs)(import_jsx_runtime31.Fragment, { children: [
    count > 0 && /* @__PURE__ */ (0, import_jsx_runtime31.jsx)(Banner, { tone: "warning", action, children: t2("stillHeld", { count }) }),
    data.failed.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime31.jsx)(Banner, { tone: "warning", children: t2("heldUnknown", { cause: noticeText(data.failed[0]) }) })
  ] });
}
function Removal({ held: { version, items }, close }) {
  async function remove2() {
    const { freed, failed } = await call("excludes/remove", { version });
    if (failed.length) throw new Error(failed.map(noticeText).join(" "));
    toast(t2("removed", { size: formatBytes(freed) }));
  }
  return /* @__PURE__ */ (0, import_jsx_runtime31.jsxs)(Confirm, { title: t2("askRemove"), action: t2("remove"), run: remove2, close, children: [
    /* @__PURE__ */ (0, import_jsx_runtime31.jsx)("ul", { className: "tb-settings-going", children: items.map(({ path, files, checkpoints, paths, morePaths }) => /* @__PURE__ */ (0, import_jsx_runtime31.jsxs)("li", { title: path, children: [
      folderName(path),
      " · ",
      t2("filesIn", { count: files, checkpoints: t2("checkpoints", { count: checkpoints }) }),
      paths.map((each) => /* @__PURE__ */ (0, import_jsx_runtime31.jsx)("code", { children: each }, each)),
      morePaths > 0 && t2("morePaths", { count: morePaths })
    ] }, path)) }),
    /* @__PURE__ */ (0, import_jsx_runtime31.jsx)("p", { children: t2("removeGoes") }),
    /* @__PURE__ */ (0, import_jsx_runtime31.jsx)("p", { className: "tb-muted", children: t2("deleteStays") })
  ] });
}

// src/settings/Coverage.tsx
var import_jsx_runtime32 = require("react/jsx-runtime");
function Coverage() {
  const { data, error } = useQuery("storage/list", {}, ["storage.changed"]);
  if (!data) return /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(Waiting, { error });
  return /* @__PURE__ */ (0, import_jsx_runtime32.jsxs)(import_jsx_runtime32.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("small", { children: t2("coverageIntro") }),
    /* @__PURE__ */ (0, import_jsx_runtime32.jsxs)("div", { className: "tb-settings-card", children: [
      data.items.map((item) => /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(Workspace, { item }, item.id)),
      data.items.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("div", { className: "tb-empty", children: t2("noStores") })
    ] })
  ] });
}
function Workspace({ item }) {
  const [open, setOpen] = (0, import_react29.useState)(false);
  const name2 = folderName(item.path);
  return /* @__PURE__ */ (0, import_jsx_runtime32.jsxs)("div", { className: "tb-settings-coverage", role: "group", "aria-label": name2, children: [
    /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("div", { className: "tb-settings-line", children: /* @__PURE__ */ (0, import_jsx_runtime32.jsxs)("button", { type: "button", className: "tb-settings-opener tb-grow", "aria-expanded": open, title: item.path, onClick: () => setOpen(!open), children: [
      /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(Icon, { name: open ? "ChevronDown" : "ChevronRight", size: 14 }),
      /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("span", { className: "tb-clip", children: name2 }),
      item.folderMissing && /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("span", { className: "tb-tag", children: t2("folderMissing") }),
      /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("small", { className: "tb-grow tb-clip", children: item.path })
    ] }) }),
    open && /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(LeftOut, { workspaceId: item.id })
  ] });
}
function LeftOut({ workspaceId }) {
  const { data, error } = useQuery("coverage/list", { workspaceId });
  if (!data) return /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(Waiting, { error, children: t2("measuring") });
  return /* @__PURE__ */ (0, import_jsx_runtime32.jsxs)("div", { className: "tb-settings-contents", children: [
    error && /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(Banner, { tone: "error", children: error }),
    data.items.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("small", { children: t2("allCovered") }),
    /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("ul", { children: data.items.map((item) => /* @__PURE__ */ (0, import_jsx_runtime32.jsx)(Item, { workspaceId, item }, item.id)) }),
    data.more > 0 && /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("small", { children: t2("morePaths", { count: data.more }) })
  ] });
}
function sizeOf({ isFolder, bytes, files, atLeast }) {
  const size = isFolder ? t2("sizeInFiles", { size: formatBytes(bytes), count: files }) : formatBytes(bytes);
  return atLeast ? t2("atLeast", { size }) : size;
}
function Item({ workspaceId, item }) {
  const { id, reason, coverable } = item;
  const name2 = visible(item.path) + (item.isFolder ? "/" : "");
  const [busy, setBusy] = (0, import_react29.useState)(false);
  const [refusal, setRefusal] = (0, import_react29.useState)();
  async function choose(treatment) {
    if (busy) return;
    setBusy(true);
    setRefusal(void 0);
    try {
      await call("coverage/set", { workspaceId, fileId: id, treatment });
      toast(t2(`treated.${treatment}`, { name: name2 }), { key: "coverage" });
      if (treatment === "never") justExcluded.set(true);
      refetch();
    } catch (failure) {
      setRefusal(errorText(failure));
    }
    setBusy(false);
  }
  const button = (treatment) => /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("button", { type: "button", className: "tb-link", "aria-disabled": busy, onClick: () => choose(treatment), children: t2(`treat.${treatment}`) });
  return /* @__PURE__ */ (0, import_jsx_runtime32.jsxs)("li", { "aria-label": name2, "aria-busy": busy, "data-covered": reason === null, children: [
    /* @__PURE__ */ (0, import_jsx_runtime32.jsxs)("div", { className: "tb-settings-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("code", { className: "tb-grow tb-clip", title: name2, children: name2 }),
      /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("span", { className: "tb-settings-size", children: sizeOf(item) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime32.jsxs)("div", { className: "tb-settings-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("small", { className: "tb-grow", children: t2(reason === null ? "covered" : `leftOut.${reason}`) }),
      (reason === null || coverable) && button(reason === null ? "default" : "cover"),
      reason !== "excluded" && button("never")
    ] }),
    refusal && /* @__PURE__ */ (0, import_jsx_runtime32.jsx)("small", { role: "alert", children: refusal })
  ] });
}

// src/settings/Doctor.tsx
var import_dsh_client_ui_primitives14 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react30 = require("react");
var import_jsx_runtime33 = require("react/jsx-runtime");
function Doctor() {
  const [job] = (0, import_react30.useState)(() => new Job("doctor/run", () => ({ pageLacks: [...lacks.values()] })));
  const { running, answer: answer2, error } = useStore(job);
  const problems = useStatus()?.problems ?? [];
  (0, import_react30.useEffect)(() => void job.start(), []);
  async function copy() {
    const copied = await (0, import_dsh_client_ui_primitives14.writeClipboard)(answer2?.text ?? "");
    toast(t2(copied ? "copied" : "notCopied"), { tone: copied ? "success" : "warning" });
  }
  const count = answer2?.checks.filter((check) => check.state !== "ok").length;
  return /* @__PURE__ */ (0, import_jsx_runtime33.jsxs)(import_jsx_runtime33.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime33.jsxs)("div", { className: "tb-settings-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime33.jsx)("span", { className: "tb-grow", role: "status", children: count !== void 0 && (count > 0 ? t2("findings", { count }) : t2("allWell")) }),
      /* @__PURE__ */ (0, import_jsx_runtime33.jsx)(import_dsh_client_ui_primitives14.Button, { variant: "outline", size: "sm", disabled: running, onClick: job.start, children: t2("checkAgain") }),
      /* @__PURE__ */ (0, import_jsx_runtime33.jsx)(import_dsh_client_ui_primitives14.Button, { variant: "outline", size: "sm", disabled: !answer2, onClick: copy, children: t2("copy") })
    ] }),
    error && /* @__PURE__ */ (0, import_jsx_runtime33.jsx)(Banner, { tone: "error", children: [.../* @__PURE__ */ new Set([error, ...problems.map(noticeText), t2("useCommand")])].map((text) => /* @__PURE__ */ (0, import_jsx_runtime33.jsx)("span", { children: text }, text)) }),
    running && /* @__PURE__ */ (0, import_jsx_runtime33.jsx)(Waiting, { children: t2("checking") }),
    answer2 && /* @__PURE__ */ (0, import_jsx_runtime33.jsxs)(import_jsx_runtime33.Fragment, { children: [
      /* @__PURE__ */ (0, import_jsx_runtime33.jsx)("ul", { className: "tb-settings-card", children: answer2.checks.map((check, index) => /* @__PURE__ */ (0, import_jsx_runtime33.jsxs)("li", { className: "tb-settings-check", "data-state": check.state, children: [
        /* @__PURE__ */ (0, import_jsx_runtime33.jsx)("span", { role: "img", "aria-label": t2(`${check.state}State`), children: /* @__PURE__ */ (0, import_jsx_runtime33.jsx)(Icon, { name: check.state === "ok" ? "Check" : "Warning" }) }),
        /* @__PURE__ */ (0, import_jsx_runtime33.jsx)("span", { children: t2(`${check.name}Check`) }),
        /* @__PURE__ */ (0, import_jsx_runtime33.jsxs)("div", { children: [
          noticeText(check.detail),
          check.advice && /* @__PURE__ */ (0, import_jsx_runtime33.jsx)("small", { children: noticeText(check.advice) })
        ] })
      ] }, index)) }),
      /* @__PURE__ */ (0, import_jsx_runtime33.jsx)("small", { children: t2("safeToShare") })
    ] })
  ] });
}

// src/settings/Patterns.tsx
var import_dsh_client_ui_primitives15 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react31 = require("react");
var import_jsx_runtime34 = require("react/jsx-runtime");
function ListSetting({ field, rows, answer: answer2 }) {
  const overridden = answer2.overridden.includes(field);
  const [saved, usual] = [answer2.values, answer2.defaults].map((values) => values[field].join("\n"));
  return /* @__PURE__ */ (0, import_jsx_runtime34.jsx)(
    Patterns,
    {
      name: field,
      rows,
      saved,
      usual,
      tag: overridden ? t2("overridden") : void 0,
      disabled: overridden || answer2.broken !== null,
      save: (text) => call("settings/update", { changes: { [field]: text.split("\n").filter((line) => line.trim()) } })
    }
  );
}
function Patterns({ name: name2, rows, saved, usual, tag, disabled, save }) {
  const id = (0, import_react31.useId)();
  const [draft, setDraft] = (0, import_react31.useState)();
  const [refusal, setRefusal] = (0, import_react31.useState)();
  (0, import_react31.useEffect)(() => setDraft((now) => now?.sent ? void 0 : now), [saved]);
  async function submit() {
    if (!draft) return;
    setRefusal(void 0);
    setDraft({ ...draft, sent: true });
    try {
      await save(draft.text, draft.previous);
      toast(t2("saved"));
    } catch (failure) {
      setDraft(draft);
      setRefusal(errorText(failure));
    }
    refetch();
  }
  const edit = (text) => setDraft({ text, previous: draft && !draft.sent ? draft.previous : saved });
  function discard() {
    setDraft(void 0);
    setRefusal(void 0);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime34.jsxs)("div", { className: "tb-settings-patterns", children: [
    /* @__PURE__ */ (0, import_jsx_runtime34.jsxs)("div", { className: "tb-settings-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime34.jsx)("label", { htmlFor: id, title: name2 === "excludes" ? void 0 : name2, children: t2(name2) }),
      tag && /* @__PURE__ */ (0, import_jsx_runtime34.jsx)("span", { className: "tb-tag", children: tag }),
      !disabled && usual !== void 0 && usual !== (draft?.text ?? saved) && /* @__PURE__ */ (0, import_jsx_runtime34.jsx)("button", { type: "button", className: "tb-link", "aria-label": t2("resetOne", { name: t2(name2) }), onClick: () => edit(usual), children: t2("reset") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime34.jsx)("small", { children: t2(`${name2}Hint`) }),
    /* @__PURE__ */ (0, import_jsx_runtime34.jsx)(
      "textarea",
      {
        id,
        rows,
        spellCheck: false,
        disabled,
        placeholder: name2 === "excludes" ? "*.log\n/data/" : void 0,
        value: draft?.text ?? saved,
        onChange: ({ target }) => edit(target.value)
      }
    ),
    refusal && /* @__PURE__ */ (0, import_jsx_runtime34.jsx)("small", { role: "alert", children: refusal }),
    draft && !draft.sent && draft.text !== saved && /* @__PURE__ */ (0, import_jsx_runtime34.jsxs)("div", { className: "tb-settings-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime34.jsx)("span", { className: "tb-grow" }),
      /* @__PURE__ */ (0, import_jsx_runtime34.jsx)(import_dsh_client_ui_primitives15.Button, { variant: "outline", size: "sm", onClick: discard, children: common("cancel") }),
      /* @__PURE__ */ (0, import_jsx_runtime34.jsx)(import_dsh_client_ui_primitives15.Button, { variant: "primary", size: "sm", onClick: submit, children: t2("save") })
    ] })
  ] });
}

// src/settings/Excludes.tsx
var import_jsx_runtime35 = require("react/jsx-runtime");
function Excludes() {
  const { data, error } = useSettings();
  if (!data) return /* @__PURE__ */ (0, import_jsx_runtime35.jsx)(Waiting, { error });
  return /* @__PURE__ */ (0, import_jsx_runtime35.jsxs)(import_jsx_runtime35.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime35.jsx)("small", { children: t2("excludesIntro") }),
    data.excludesBroken && /* @__PURE__ */ (0, import_jsx_runtime35.jsx)(Banner, { tone: "error", children: noticeText(data.excludesBroken) }),
    /* @__PURE__ */ (0, import_jsx_runtime35.jsx)(
      Patterns,
      {
        name: "excludes",
        rows: 9,
        saved: data.excludes,
        disabled: data.excludesBroken !== null,
        save: (text, previous) => call("excludes/write", { text, previous })
      }
    ),
    /* @__PURE__ */ (0, import_jsx_runtime35.jsx)(ListSetting, { field: "baseExcludes", rows: 3, answer: data })
  ] });
}

// src/settings/ForeignExcludes.tsx
var import_dsh_client_ui_primitives16 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_jsx_runtime36 = require("react/jsx-runtime");
async function answer(accept) {
  try {
    await call("import/excludes", { accept });
    if (accept) justExcluded.set(true);
  } catch (failure) {
    toastError(failure);
  }
  refetch();
}
function ForeignExcludes() {
  const patterns = useQuery("import/scan").data?.excludes;
  if (!patterns) return null;
  const actions = /* @__PURE__ */ (0, import_jsx_runtime36.jsxs)(import_jsx_runtime36.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime36.jsx)(import_dsh_client_ui_primitives16.Button, { variant: "outline", size: "sm", onClick: () => answer(false), children: t2("decline") }),
    /* @__PURE__ */ (0, import_jsx_runtime36.jsx)(import_dsh_client_ui_primitives16.Button, { variant: "primary", size: "sm", onClick: () => answer(true), children: t2("excludeThem") })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime36.jsxs)(Banner, { tone: "warning", action: actions, children: [
    t2("foreignExcludes"),
    /* @__PURE__ */ (0, import_jsx_runtime36.jsx)("div", { className: "tb-settings-skipped", children: patterns.map((pattern) => /* @__PURE__ */ (0, import_jsx_runtime36.jsx)("code", { children: pattern }, pattern)) })
  ] });
}

// src/settings/Import.tsx
var import_dsh_client_ui_primitives17 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_jsx_runtime37 = require("react/jsx-runtime");
var MOST_SKIPPED_SHOWN = 200;
var importing;
function Import({ always }) {
  const { data } = useQuery("import/scan");
  const job = importing ??= new Job("import/run");
  const { running, answer: answer2, error } = useStore(job);
  const button = (label, onClick, variant = "outline") => /* @__PURE__ */ (0, import_jsx_runtime37.jsx)(import_dsh_client_ui_primitives17.Button, { variant, size: "sm", onClick, children: label });
  if (running) return /* @__PURE__ */ (0, import_jsx_runtime37.jsx)(Importing, {});
  if (error || answer2) {
    return /* @__PURE__ */ (0, import_jsx_runtime37.jsx)(Banner, { tone: error ? "error" : answer2?.skipped.length ? "warning" : "info", action: button(common("dismiss"), job.forget), children: answer2 ? /* @__PURE__ */ (0, import_jsx_runtime37.jsx)(Outcome, { imported: answer2 }) : error });
  }
  if (!data?.sources.length || !(data.offered || always)) return null;
  const sources = data.sources.join(t2("and"));
  const actions = /* @__PURE__ */ (0, import_jsx_runtime37.jsxs)(import_jsx_runtime37.Fragment, { children: [
    data.offered && button(t2("notNow"), () => call("import/dismiss").then(refetch, toastError)),
    button(t2("import"), job.start, data.offered ? "primary" : "outline")
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime37.jsx)(Banner, { tone: "info", action: actions, children: t2(data.offered ? "offer" : "importAgain", { sources }) });
}
function Importing() {
  const latest = useProgress("import", "clean-up");
  const progress = latest?.task === "import" ? latest : void 0;
  const label = progress ? t2("importingCount", { done: progress.done, total: progress.total }) : t2(latest ? "packing" : "importing");
  return /* @__PURE__ */ (0, import_jsx_runtime37.jsxs)(Banner, { tone: "info", children: [
    label,
    /* @__PURE__ */ (0, import_jsx_runtime37.jsx)(Bar, { label: t2("importing"), value: progress && progress.done / progress.total })
  ] });
}
function Outcome({ imported: { checkpoints, sessions, known, skipped } }) {
  return /* @__PURE__ */ (0, import_jsx_runtime37.jsxs)(import_jsx_runtime37.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime37.jsxs)("span", { role: "status", children: [
      t2("imported", { checkpoints: t2("checkpoints", { count: checkpoints }), sessions: t2("deletedSessions", { count: sessions }) }),
      " ",
      known > 0 && t2("known", { count: known })
    ] }),
    skipped.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime37.jsxs)("details", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime37.jsx)("summary", { children: t2("skipped", { count: skipped.length }) }),
      /* @__PURE__ */ (0, import_jsx_runtime37.jsxs)("div", { className: "tb-settings-skipped", children: [
        skipped.slice(0, MOST_SKIPPED_SHOWN).map(({ item, reason }, index) => /* @__PURE__ */ (0, import_jsx_runtime37.jsxs)("div", { children: [
          /* @__PURE__ */ (0, import_jsx_runtime37.jsx)("code", { children: item }),
          " · ",
          noticeText(reason)
        ] }, index)),
        skipped.length > MOST_SKIPPED_SHOWN && t2("moreSkipped")
      ] })
    ] })
  ] });
}

// src/settings/Settings.tsx
var import_dsh_client_ui_primitives18 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react32 = require("react");

// src/settings/fields.ts
var MIB = 2 ** 20;
var GIB = 2 ** 30;
var GROUPS = {
  takingGroup: ["snapshotEnabled", "maxFileBytes", "maxWorkspaceBytes", "maxWorkspaceFiles", "maxRepositoryBytes", "gateTimeoutMs"],
  ignoredGroup: ["maxIgnoredBytes", "maxIgnoredFiles"],
  recallGroup: ["refillDraft", "archiveOriginal", "editSubmitsImmediately"],
  limitsGroup: ["maxStoreBytes", "maxSnapshotsPerWorkspace", "retentionDays", "trashRetentionDays"],
  storeGroup: ["gcSnaps", "gcHours", "storeRoot"]
};
var UNITS = {
  maxFileBytes: ["mib", MIB],
  maxIgnoredBytes: ["mib", MIB],
  maxWorkspaceBytes: ["gib", GIB],
  maxRepositoryBytes: ["gib", GIB],
  maxStoreBytes: ["gib", GIB],
  gateTimeoutMs: ["seconds", 1e3],
  retentionDays: ["days", 1],
  trashRetentionDays: ["days", 1],
  gcHours: ["hours", 1]
};
var toText = (value, scale) => String(scale === 1 ? value : Number((value / scale).toPrecision(6)));
function toNumber(text, scale) {
  const plain = text.normalize("NFKC").trim();
  if (!/^\d*\.?\d+$/.test(plain)) return text;
  return scale === 1 ? Number(plain) : Math.ceil(Number((Number(plain) * scale).toPrecision(15)));
}

// src/settings/LossesDialog.tsx
var import_jsx_runtime38 = require("react/jsx-runtime");
function LossesDialog({ name: name2, value, losses: { workspaces, sessions, excessBytes }, save, close }) {
  return /* @__PURE__ */ (0, import_jsx_runtime38.jsxs)(Confirm, { title: t2("askLimit", { name: name2, value }), action: t2("applyLimit"), run: save, close, children: [
    workspaces.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime38.jsx)("p", { children: t2("limitDrops") }),
    sessions.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime38.jsx)("p", { children: t2("limitPurges", { count: sessions.length }) }),
    excessBytes > 0 && /* @__PURE__ */ (0, import_jsx_runtime38.jsx)("p", { children: t2("limitShrinks", { size: formatBytes(excessBytes) }) }),
    workspaces.length + sessions.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime38.jsxs)("ul", { className: "tb-settings-going", children: [
      workspaces.map(({ path, checkpoints }) => /* @__PURE__ */ (0, import_jsx_runtime38.jsxs)("li", { title: path, children: [
        folderName(path),
        " · ",
        t2("checkpoints", { count: checkpoints })
      ] }, path)),
      sessions.map((title2, index) => /* @__PURE__ */ (0, import_jsx_runtime38.jsx)("li", { children: title2 || t2("untitled") }, index))
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime38.jsx)("p", { className: "tb-muted", children: t2("final") })
  ] });
}

// src/settings/Settings.tsx
var import_jsx_runtime39 = require("react/jsx-runtime");
function Settings() {
  const { data, error } = useSettings();
  if (!data) return /* @__PURE__ */ (0, import_jsx_runtime39.jsx)(Waiting, { error });
  return /* @__PURE__ */ (0, import_jsx_runtime39.jsxs)(import_jsx_runtime39.Fragment, { children: [
    data.broken && /* @__PURE__ */ (0, import_jsx_runtime39.jsxs)(Banner, { tone: "error", children: [
      /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("span", { children: noticeText(data.broken) }),
      /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("span", { children: t2("settingsBroken") })
    ] }),
    Object.keys(GROUPS).map((group) => /* @__PURE__ */ (0, import_jsx_runtime39.jsxs)("div", { role: "group", "aria-label": t2(group), children: [
      /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("h3", { children: t2(group) }),
      group === "limitsGroup" && /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("small", { children: t2("limitsHint") }),
      group === "ignoredGroup" && /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("small", { children: t2("ignoredHint") }),
      GROUPS[group].map((field) => /* @__PURE__ */ (0, import_jsx_runtime39.jsx)(Setting, { field, answer: data }, field)),
      group === "ignoredGroup" && /* @__PURE__ */ (0, import_jsx_runtime39.jsx)(ListSetting, { field: "rebuildableFolders", rows: 4, answer: data })
    ] }, group))
  ] });
}
function Setting({ field, answer: answer2 }) {
  const id = (0, import_react32.useId)();
  const value = answer2.values[field];
  const [unit, scale = 1] = UNITS[field] ?? [];
  const [typed, setTyped] = (0, import_react32.useState)();
  const [refusal, setRefusal] = (0, import_react32.useState)();
  const saving = (0, import_react32.useRef)(false);
  (0, import_react32.useEffect)(() => setTyped(void 0), [value]);
  const overridden = answer2.overridden.includes(field);
  const disabled = overridden || answer2.broken !== null;
  async function save(next) {
    const request = { changes: { [field]: next } };
    const update = () => call("settings/update", request);
    setRefusal(void 0);
    saving.current = true;
    try {
      const losses = await call("settings/preview", request);
      await (losses.deletes ? ask2(losses, next, update) : update());
    } catch (failure) {
      setRefusal(errorText(failure));
      setTyped(void 0);
    }
    saving.current = false;
    refetch();
  }
  async function ask2(losses, next, update) {
    const shown2 = `${toText(next, scale)} ${unit ? t2(unit) : ""}`.trim();
    await new Promise(
      (closed) => showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime39.jsx)(LossesDialog, { name: t2(field), value: shown2, losses, save: update, close: () => closed(close()) }))
    );
    setTyped(void 0);
  }
  function commit() {
    if (typed === void 0 || saving.current) return;
    const next = typeof value === "number" ? toNumber(typed, scale) : typed.trim();
    if (next === value) setTyped(void 0);
    else void save(next);
  }
  const onKeyDown = ({ key, nativeEvent }) => key === "Enter" && !nativeEvent.isComposing && commit();
  const shared = { id, disabled, "aria-describedby": `${id}-hint` };
  return /* @__PURE__ */ (0, import_jsx_runtime39.jsxs)("div", { className: "tb-settings-row", "data-wide": typeof value === "string", children: [
    /* @__PURE__ */ (0, import_jsx_runtime39.jsxs)("div", { className: "tb-grow", children: [
      /* @__PURE__ */ (0, import_jsx_runtime39.jsxs)("div", { className: "tb-settings-line", children: [
        /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("label", { htmlFor: id, title: field, children: t2(field) }),
        overridden && /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("span", { className: "tb-tag", children: t2("overridden") }),
        !disabled && value !== answer2.defaults[field] && /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("button", { type: "button", className: "tb-link", "aria-label": t2("resetOne", { name: t2(field) }), onClick: () => save(answer2.defaults[field]), children: t2("reset") })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("small", { id: `${id}-hint`, children: t2(`${field}Hint`) }),
      refusal && /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("small", { role: "alert", children: refusal })
    ] }),
    typeof value === "boolean" ? /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("button", { ...shared, type: "button", role: "switch", className: "tb-settings-switch", "aria-checked": value, onClick: () => save(!value) }) : /* @__PURE__ */ (0, import_jsx_runtime39.jsxs)("div", { className: "tb-settings-input", children: [
      /* @__PURE__ */ (0, import_jsx_runtime39.jsx)(
        import_dsh_client_ui_primitives18.Input,
        {
          ...shared,
          inputMode: typeof value === "number" ? "decimal" : "text",
          spellCheck: false,
          placeholder: typeof value === "string" ? t2("stateFolder") : void 0,
          "aria-invalid": refusal !== void 0,
          value: typed ?? (typeof value === "number" ? toText(value, scale) : value),
          onChange: (event) => setTyped(event.target.value),
          onBlur: commit,
          onKeyDown
        }
      ),
      unit && /* @__PURE__ */ (0, import_jsx_runtime39.jsx)("span", { children: t2(unit) })
    ] })
  ] });
}

// src/settings/Storage.tsx
var import_dsh_client_ui_primitives19 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react34 = require("react");

// src/settings/Contents.tsx
var import_react33 = require("react");

// src/settings/DeleteDialog.tsx
var import_jsx_runtime40 = require("react/jsx-runtime");
function DeleteButton(deletion) {
  return /* @__PURE__ */ (0, import_jsx_runtime40.jsx)(IconButton, { label: t2("deleteWhat", { what: deletion.what }), onClick: () => showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime40.jsx)(DeleteDialog, { ...deletion, close })), children: /* @__PURE__ */ (0, import_jsx_runtime40.jsx)(Icon, { name: "Trash" }) });
}
function DeleteDialog({ what, count, op = "storage/delete", request, close }) {
  async function remove2() {
    const { freed } = await call(op, request);
    toast(t2("deleted", { size: formatBytes(freed) }));
  }
  return /* @__PURE__ */ (0, import_jsx_runtime40.jsxs)(Confirm, { title: t2("askDelete", { what }), action: t2("delete"), run: remove2, close, children: [
    count !== void 0 && /* @__PURE__ */ (0, import_jsx_runtime40.jsx)("p", { children: t2("deleteGoes", { count }) }),
    /* @__PURE__ */ (0, import_jsx_runtime40.jsx)("p", { className: "tb-muted", children: t2("deleteStays") })
  ] });
}

// src/settings/Contents.tsx
var import_jsx_runtime41 = require("react/jsx-runtime");
var titleOf = (session) => session.id === null ? t2("noSession") : session.title || t2("untitled");
function nameOf({ label, position, kind }) {
  return label ?? (position === null ? t2(`${kind}Kind`) : t2("beforeMessage", { position }));
}
async function exclude(fileId) {
  try {
    toast(t2("nowExcluded", await call("excludes/add", { fileId })));
    justExcluded.set(true);
  } catch (failure) {
    toastError(failure);
  }
  refetch();
}
function Contents({ workspaceId }) {
  const { data, error } = useQuery("storage/contents", { workspaceId }, ["checkpoints.changed", "settings.changed"]);
  const [opened, setOpened] = (0, import_react33.useState)();
  const rows = (0, import_react33.useMemo)(
    () => (data?.sessions ?? []).flatMap((session) => [
      { session },
      ...session.id === opened ? session.checkpoints.map((checkpoint) => ({ session, checkpoint })) : []
    ]),
    [data, opened]
  );
  if (!data) return /* @__PURE__ */ (0, import_jsx_runtime41.jsx)(Waiting, { error });
  function sessionRow(session) {
    const open = session.id === opened;
    const request = { workspaceId, checkpointIds: session.checkpoints.map(({ id }) => id) };
    return /* @__PURE__ */ (0, import_jsx_runtime41.jsxs)("div", { className: "tb-settings-item", children: [
      /* @__PURE__ */ (0, import_jsx_runtime41.jsxs)("button", { type: "button", className: "tb-settings-opener tb-grow", "aria-expanded": open, onClick: () => setOpened(open ? void 0 : session.id), children: [
        /* @__PURE__ */ (0, import_jsx_runtime41.jsx)(Icon, { name: open ? "ChevronDown" : "ChevronRight", size: 14 }),
        /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("span", { className: "tb-grow tb-clip", children: titleOf(session) }),
        /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("small", { children: t2("checkpoints", { count: session.checkpoints.length }) })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime41.jsx)(DeleteButton, { what: t2("allOf", { name: titleOf(session) }), count: session.checkpoints.length, request })
    ] });
  }
  const checkpointRow = (checkpoint) => /* @__PURE__ */ (0, import_jsx_runtime41.jsxs)("div", { className: "tb-settings-item", "data-nested": true, children: [
    /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("span", { className: "tb-clip", children: nameOf(checkpoint) }),
    checkpoint.kind === "imported" && checkpoint.position !== null && /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("span", { className: "tb-tag", children: t2("importedKind") }),
    /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("span", { className: "tb-grow" }),
    /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("small", { children: formatTime(checkpoint.time) }),
    /* @__PURE__ */ (0, import_jsx_runtime41.jsx)(DeleteButton, { what: t2("checkpointOf", { name: nameOf(checkpoint) }), count: 1, request: { workspaceId, checkpointIds: [checkpoint.id] } })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime41.jsxs)("div", { className: "tb-settings-contents", children: [
    rows.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("h4", { children: t2("sessions") }),
    /* @__PURE__ */ (0, import_jsx_runtime41.jsx)(WindowedList, { label: t2("sessions"), items: rows, itemKey: (row) => row.checkpoint?.id ?? `session ${row.session.id}`, rowHeight: 32, className: "tb-settings-list", children: ({ session, checkpoint }) => checkpoint ? checkpointRow(checkpoint) : sessionRow(session) }),
    data.largest.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("h4", { children: t2("largest") }),
    data.largest.map((file) => /* @__PURE__ */ (0, import_jsx_runtime41.jsxs)("div", { className: "tb-settings-item", "data-file": true, children: [
      /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("code", { className: "tb-grow tb-clip", title: file.path, children: file.path }),
      /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("small", { children: formatBytes(file.bytes) }),
      file.excluded ? /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("small", { className: "tb-settings-action", children: t2("excluded") }) : /* @__PURE__ */ (0, import_jsx_runtime41.jsx)("button", { type: "button", className: "tb-link tb-settings-action", "aria-label": t2("excludeOne", { name: file.path }), onClick: () => exclude(file.id), children: t2("exclude") })
    ] }, file.id))
  ] });
}

// src/settings/Storage.tsx
var import_jsx_runtime42 = require("react/jsx-runtime");
var cleaning;
function Storage() {
  const { data, error } = useQuery("storage/list", {}, ["storage.changed", "settings.changed", "checkpoint.ready"]);
  const job = cleaning ??= new Job("storage/clean");
  const { running, answer: answer2, error: failure } = useStore(job);
  (0, import_react34.useEffect)(() => () => void (job.getSnapshot().running || job.forget()), []);
  if (!data) return /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(Waiting, { error });
  const used = formatBytes(data.bytes);
  return /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)(import_jsx_runtime42.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)("div", { className: "tb-settings-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("span", { className: "tb-grow", children: data.limit ? t2("usedOf", { used, limit: formatBytes(data.limit) }) : t2("used", { used }) }),
      /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(import_dsh_client_ui_primitives19.Button, { variant: "outline", size: "sm", disabled: running, onClick: job.start, children: t2("clean") })
    ] }),
    running && /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(Cleaning, {}),
    failure && /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(Banner, { tone: "error", children: failure }),
    answer2 && /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(Outcome2, { cleaned: answer2 }),
    /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)("div", { className: "tb-settings-card", children: [
      data.items.map((item) => /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(Workspace2, { item, share: item.bytes / Math.max(data.items[0].bytes, 1) }, item.id)),
      data.items.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("div", { className: "tb-empty", children: t2("noStores") })
    ] }),
    data.damaged.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)("div", { role: "group", "aria-label": t2("damaged"), children: [
      /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("h3", { children: t2("damaged") }),
      /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("small", { children: t2("damagedHint") }),
      data.damaged.map(({ id, path, bytes }) => /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)("div", { className: "tb-settings-item", children: [
        /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("span", { className: "tb-grow tb-clip", title: path, children: id }),
        /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("small", { children: formatBytes(bytes) }),
        /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(DeleteButton, { what: id, op: "storage/delete-damaged", request: { damagedId: id } })
      ] }, id))
    ] })
  ] });
}
function Cleaning() {
  const progress = useProgress("clean-up");
  const label = progress ? t2("cleaningOne", { name: folderName(progress.workspace) }) : t2("cleaning");
  return /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)(Banner, { tone: "info", children: [
    label,
    /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(Bar, { label, value: progress && (progress.done + 1) / (progress.total + 1) })
  ] });
}
function Outcome2({ cleaned: { freed, dropped, failed, warnings } }) {
  const troubles = [...failed, ...warnings];
  return /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)(Banner, { tone: troubles.length > 0 ? "warning" : "info", children: [
    /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)("span", { role: "status", children: [
      freed > 0 ? t2("freed", { size: formatBytes(freed) }) : t2("nothingFreed"),
      " ",
      dropped > 0 && t2("dropped", { count: dropped })
    ] }),
    troubles.map((trouble, index) => /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("span", { children: noticeText(trouble) }, index))
  ] });
}
function Workspace2({ item, share }) {
  const [open, setOpen] = (0, import_react34.useState)(false);
  const name2 = folderName(item.path);
  return /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)("div", { className: "tb-settings-workspace", role: "group", "aria-label": name2, children: [
    /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)("div", { className: "tb-settings-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime42.jsxs)("button", { type: "button", className: "tb-settings-opener tb-grow", "aria-expanded": open, title: item.path, onClick: () => setOpen(!open), children: [
        /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(Icon, { name: open ? "ChevronDown" : "ChevronRight", size: 14 }),
        /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("span", { className: "tb-clip", children: name2 }),
        item.storeMissing && /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("span", { className: "tb-tag", children: t2("storeMissing") }),
        item.folderMissing && /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("span", { className: "tb-tag", children: t2("folderMissing") }),
        /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("small", { className: "tb-grow tb-clip", children: item.path }),
        /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("small", { children: t2("checkpoints", { count: item.checkpoints }) }),
        /* @__PURE__ */ (0, import_jsx_runtime42.jsx)("span", { className: "tb-settings-size", children: formatBytes(item.bytes) })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(DeleteButton, { what: t2("allOf", { name: name2 }), count: item.checkpoints, request: { workspaceId: item.id, all: true } })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(Bar, { role: "meter", label: t2("share", { name: name2 }), value: share }),
    open && /* @__PURE__ */ (0, import_jsx_runtime42.jsx)(Contents, { workspaceId: item.id })
  ] });
}

// src/settings/Page.tsx
var import_jsx_runtime43 = require("react/jsx-runtime");
var VIEWS = { settingsView: Settings, coverageView: Coverage, excludesView: Excludes, storageView: Storage, doctorView: Doctor };
function Page() {
  const [view, setView] = (0, import_react35.useState)("settingsView");
  const options = Object.keys(VIEWS).map((value) => ({ value, label: t2(value) }));
  const excluded = useStore(justExcluded);
  (0, import_react35.useEffect)(() => () => justExcluded.set(false), []);
  const Shown = VIEWS[view];
  return /* @__PURE__ */ (0, import_jsx_runtime43.jsxs)("section", { className: "tb-settings", "aria-label": t2("title"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime43.jsx)("h2", { children: t2("title") }),
    /* @__PURE__ */ (0, import_jsx_runtime43.jsx)("div", { className: "tb-settings-line", children: /* @__PURE__ */ (0, import_jsx_runtime43.jsx)(Segmented, { label: t2("view"), value: view, options, onChange: setView }) }),
    /* @__PURE__ */ (0, import_jsx_runtime43.jsx)(ForeignExcludes, {}),
    /* @__PURE__ */ (0, import_jsx_runtime43.jsx)(Import, { always: view === "storageView" }),
    (excluded || view === "excludesView") && /* @__PURE__ */ (0, import_jsx_runtime43.jsx)(Held, {}),
    /* @__PURE__ */ (0, import_jsx_runtime43.jsx)(Shown, {})
  ] });
}

// src/settings/settings.css
var settings_default = ".tb-settings { display: flex; flex-direction: column; gap: 12px; min-width: 0; color: var(--tb-text); font-size: 14px; line-height: 22px; }\n.tb-settings h2 { margin: 0; font-size: 16px; font-weight: 500; line-height: 24px; }\n.tb-settings h3 { margin: 8px 0 0; font-size: 14px; font-weight: 600; }\n.tb-settings h4 { margin: 8px 0 2px; color: var(--tb-muted); font-size: 12px; font-weight: 500; }\n.tb-settings small { display: block; color: var(--tb-muted); font-size: 12px; line-height: 18px; }\n.tb-settings small[role='alert'] { color: var(--tb-bad); overflow-wrap: anywhere; }\n.tb-settings code { font-family: var(--tb-mono); font-size: 12px; }\n.tb-settings .tb-link { font-size: 12px; }\n.tb-settings :is(input, textarea)::placeholder { color: var(--tb-muted); opacity: 0.7; }\n.tb-settings .tb-banner-text { align-self: center; }\n.tb-settings-line { display: flex; flex: none; align-items: center; gap: 8px; }\n.tb-settings-card { margin: 0; padding: 0; border: 1px solid var(--tb-border); border-radius: var(--tb-radius); list-style: none; }\n.tb-settings-card > * + * { border-top: 1px solid var(--tb-border); }\nbutton.tb-settings-danger[class] { color: var(--tb-bad); }\n:is(.tb-settings-switch, .tb-settings-opener):focus-visible { outline: 2px solid var(--tb-accent); outline-offset: 2px; }\n\n.tb-settings-row { display: flex; align-items: center; gap: 8px 24px; padding: 11px 0; }\n.tb-settings-row + .tb-settings-row { border-top: 1px solid var(--tb-border); }\n.tb-settings-row[data-wide='true'] { flex-direction: column; align-items: stretch; }\n.tb-settings-input { position: relative; flex: none; width: 132px; }\n.tb-settings-row[data-wide='true'] .tb-settings-input { width: auto; }\n.tb-settings-input > :first-child { display: flex; box-sizing: border-box; width: 100%; }\n.tb-settings-input input { width: 100%; min-width: 0; }\n.tb-settings-input:has(> span + span) input { padding-right: 48px; }\n.tb-settings-input > span + span { position: absolute; inset: 0 10px 0 auto; display: flex; align-items: center; color: var(--tb-muted); font-size: 12px; pointer-events: none; }\n.tb-settings-input:has(:disabled), .tb-settings-switch:disabled, .tb-settings textarea:disabled { opacity: 0.5; cursor: default; }\n\n.tb-settings-switch {\n  flex: none; width: 36px; height: 20px; padding: 2px; border: 0; border-radius: 10px; corner-shape: round;\n  background: color-mix(in srgb, var(--tb-text) 18%, transparent); cursor: pointer; transition: background 0.12s;\n}\n.tb-settings-switch::before {\n  content: ''; display: block; width: 16px; height: 16px; border-radius: 50%; corner-shape: round; background: #fff; transition: translate 0.12s;\n}\n.tb-settings-switch[aria-checked='true'] { background: var(--dsw-alias-brand-primary); }\n.tb-settings-switch[aria-checked='true']::before { background: var(--dsw-alias-bg-layer-2); translate: 16px; }\n\n.tb-settings-patterns { display: grid; }\n.tb-settings-row + .tb-settings-patterns { padding-top: 11px; border-top: 1px solid var(--tb-border); }\n.tb-settings-patterns textarea {\n  box-sizing: border-box; width: 100%; margin: 6px 0 8px; padding: 8px 12px; border: 1px solid var(--tb-border); border-radius: var(--tb-radius);\n  outline: none; background: none; color: inherit; font: 13px/20px var(--tb-mono); white-space: pre; resize: vertical;\n}\n.tb-settings-patterns textarea:focus { border-color: var(--dsw-alias-brand-primary); }\n\n.tb-settings-bar { height: 6px; overflow: hidden; border-radius: 3px; background: var(--tb-hover); }\n.tb-settings-bar > div { min-width: 6px; height: 100%; border-radius: inherit; background: var(--tb-accent); transition: width 0.2s; }\n.tb-settings-bar:not([aria-valuenow]) > div { width: 25%; animation: tb-settings-slide 1.2s ease-in-out infinite; }\n@keyframes tb-settings-slide { from { translate: -100%; } to { translate: 400%; } }\n\n.tb-settings-workspace { padding: 8px 8px 12px 12px; }\n.tb-settings-workspace > .tb-settings-bar { margin: 4px 36px 0 22px; }\n.tb-settings-opener {\n  display: flex; align-items: center; gap: 8px; min-height: 28px; padding: 0; border: 0; border-radius: 4px;\n  background: none; color: inherit; font: inherit; text-align: start; white-space: nowrap; cursor: pointer;\n}\n.tb-settings-opener > .tb-icon { color: var(--tb-muted); }\n.tb-settings-size { flex: none; min-width: 64px; font-size: 13px; font-variant-numeric: tabular-nums; text-align: end; }\n.tb-settings-contents { margin: 10px 0 0 22px; font-size: 13px; }\n.tb-settings-list { max-height: 256px; }\n.tb-settings-item { display: flex; align-items: center; gap: 8px; height: 32px; white-space: nowrap; }\n.tb-settings-item[data-nested] { padding-left: 22px; color: var(--tb-secondary); }\n.tb-settings-item[data-file] { height: 26px; }\n.tb-settings-action { min-width: 80px; margin-right: 6px; text-align: end; }\n.tb-settings .tb-icon-button:hover:enabled { color: var(--tb-bad); }\n\n.tb-settings-coverage { padding: 8px 12px; }\n.tb-settings-coverage > .tb-settings-contents { margin-top: 4px; }\n.tb-settings-coverage ul { margin: 0; padding: 0; list-style: none; }\n.tb-settings-coverage li { padding: 6px 0; border-top: 1px solid var(--dsw-alias-border-l1); }\n.tb-settings-coverage li > .tb-settings-line { gap: 12px; }\n.tb-settings-coverage li[data-covered='true'] small.tb-grow { color: var(--tb-good); }\n.tb-settings-coverage li[aria-busy='true'] .tb-link { opacity: 0.4; cursor: progress; }\n\n.tb-settings-check { display: grid; grid-template-columns: 16px 76px 1fr; gap: 10px; padding: 9px 14px; font-size: 13px; line-height: 20px; }\n.tb-settings-check > [role='img'] { display: flex; align-items: center; height: 20px; color: var(--tb-good); }\n.tb-settings-check[data-state='warning'] > [role='img'] { color: var(--tb-warn); }\n.tb-settings-check[data-state='problem'] > [role='img'] { color: var(--tb-bad); }\n.tb-settings-check > div { color: var(--tb-secondary); overflow-wrap: anywhere; }\n.tb-settings-check > div > small { margin-top: 2px; color: var(--tb-text); }\n\n.tb-settings summary { cursor: pointer; }\n.tb-settings-skipped { display: grid; gap: 4px; max-height: 160px; margin-top: 4px; overflow-y: auto; font-size: 12px; }\n\n.tb-settings-going { flex: none; max-height: 180px; margin: 0; padding: 8px 12px; overflow-y: auto; border: 1px solid var(--tb-border); border-radius: var(--tb-radius); list-style: none; overflow-wrap: anywhere; }\n.tb-settings-going code { display: block; color: var(--tb-secondary); font-family: var(--tb-mono); font-size: 12px; }\n";

// src/settings/index.ts
function register3() {
  addStyles(settings_default);
  slot("settings.section", { id: "takeback-settings", order: 89, label: () => t2("title") }, Page);
}

// src/trash/DeleteDialog.tsx
var import_dsh_client_ui_primitives21 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react37 = require("react");

// src/trash/strings.ts
var t3 = strings({
  title: { en: "Session Trash", zh: "会话回收站" },
  intro: {
    en: "Deleted sessions stay here, whole, until they are restored or purged.",
    zh: "已删除的会话会完整地保留在这里，直到被恢复或彻底删除。"
  },
  view: { en: "View", zh: "视图" },
  trashView: { en: "Deleted", zh: "已删除" },
  ghostView: { en: "Ghosts", zh: "残留" },
  untitled: { en: "Untitled", zh: "未命名" },
  delete: { en: "Delete", zh: "删除" },
  deleteSession: { en: "Delete session", zh: "删除会话" },
  deletedOne: { en: "“{title}” is in the trash.", zh: "“{title}”已移入回收站。" },
  deletedMany: { en: "{count} sessions are in the trash.", zh: "{count} 个会话已移入回收站。" },
  askDeleteOne: { en: "Delete “{title}”?", zh: "删除“{title}”？" },
  askDeleteMany: { en: "Delete {count} sessions?", zh: "删除 {count} 个会话？" },
  goesToTrash: {
    en: ["It goes to the trash. You can restore it in Settings → Session Trash.", "They go to the trash. You can restore them in Settings → Session Trash."],
    zh: "会话将移入回收站，可在“设置 → 会话回收站”中恢复。"
  },
  terminalsEnd: {
    en: [
      "A terminal may be running a command. Deleting ends it, and restoring does not start it again.",
      "{count} terminals may be running a command. Deleting ends them, and restoring does not start them again."
    ],
    zh: "有 {count} 个终端可能正在运行命令。删除会将其终止，恢复会话也不会重新启动。"
  },
  terminalOf: { en: "{label}, in “{title}”", zh: "{label}（“{title}”）" },
  terminalOfVersion: { en: "{label}, in an earlier version", zh: "{label}（早期版本）" },
  endAndDelete: { en: "End and delete", zh: "终止并删除" },
  version: { en: "Earlier version", zh: "早期版本" },
  deleteVersions: { en: ["Also delete {count} earlier version", "Also delete {count} earlier versions"], zh: "同时删除 {count} 个早期版本" },
  aboutVersions: {
    en: "A recall archives the conversation as it was before. Versions that you leave stay on disk, with their checkpoints.",
    zh: "每次撤回都会归档此前的对话。未删除的版本及其检查点会留在磁盘上。"
  },
  pick: { en: "Delete sessions…", zh: "删除会话…" },
  pickTitle: { en: "Delete sessions", zh: "删除会话" },
  pickEmpty: { en: "There are no sessions to delete.", zh: "没有可删除的会话。" },
  archived: { en: "Archived", zh: "已归档" },
  running: { en: "Running", zh: "运行中" },
  search: { en: "Search by title or workspace", zh: "按标题或工作区搜索" },
  sort: { en: "Sort", zh: "排序" },
  latest: { en: "Latest first", zh: "最近删除" },
  oldest: { en: "Oldest first", zh: "最早删除" },
  largest: { en: "Largest first", zh: "按大小" },
  byTitle: { en: "By title", zh: "按标题" },
  byWorkspace: { en: "By workspace", zh: "按工作区" },
  selectAll: { en: "Select all", zh: "全选" },
  select: { en: "Select {title}", zh: "选择 {title}" },
  selected: { en: "{count} selected", zh: "已选 {count} 个" },
  sessions: { en: ["{count} session", "{count} sessions"], zh: "{count} 个会话" },
  frees: { en: "a purge frees {size}", zh: "彻底删除可释放 {size}" },
  turns: { en: ["{count} turn", "{count} turns"], zh: "{count} 轮" },
  subagents: { en: ["{count} subagent", "{count} subagents"], zh: "{count} 个子代理" },
  deletedAt: { en: "Deleted {time}", zh: "删除于 {time}" },
  purgeAt: { en: "Will be purged {time}", zh: "将于 {time} 彻底删除" },
  empty: { en: "The trash is empty.", zh: "回收站是空的。" },
  noMatch: { en: "Nothing matches.", zh: "没有匹配的结果。" },
  preview: { en: "Preview {title}", zh: "预览 {title}" },
  latestMessages: { en: "Latest messages", zh: "最近的消息" },
  noMessages: { en: "This session has no messages.", zh: "此会话没有消息。" },
  user: { en: "You", zh: "你" },
  assistant: { en: "Assistant", zh: "助手" },
  restore: { en: "Restore", zh: "恢复" },
  restoreOne: { en: "Restore {title}", zh: "恢复 {title}" },
  restored: { en: ["Restored {count} session.", "Restored {count} sessions."], zh: "已恢复 {count} 个会话。" },
  purge: { en: "Purge", zh: "彻底删除" },
  purgeOne: { en: "Purge {title}", zh: "彻底删除 {title}" },
  emptyTrash: { en: "Empty trash", zh: "清空回收站" },
  askPurgeOne: { en: "Purge “{title}”?", zh: "彻底删除“{title}”？" },
  askPurgeMany: { en: "Purge {count} sessions?", zh: "彻底删除 {count} 个会话？" },
  purgeVersions: { en: ["Also purge {count} earlier version", "Also purge {count} earlier versions"], zh: "同时彻底删除 {count} 个早期版本" },
  final: { en: "This is final and cannot be undone.", zh: "此操作不可撤销。" },
  goes: {
    en: "It removes {size} of conversation, with subagents, scheduled tasks, and the checkpoints that no other session holds.",
    zh: "将删除 {size} 的对话，以及子代理、定时任务和不再被其他会话使用的检查点。"
  },
  stays: {
    en: "Your files and any forks stay. So do attachments, which sessions share, long tool output in the system’s temporary folder, and the words in DSH’s search index if you turned that on.",
    zh: "你的文件和分叉出的会话会保留。各会话共用的附件、系统临时文件夹中的超长工具输出，以及 DSH 搜索索引（如已启用）中的词语也会保留。"
  },
  purged: { en: ["Purged {count} session and freed {size}.", "Purged {count} sessions and freed {size}."], zh: "已彻底删除 {count} 个会话，释放 {size}。" },
  purgedInPart: {
    en: ["Removed {count} conversation, but not all that belongs to it.", "Removed {count} conversations, but not all that belongs to them."],
    zh: "已删除 {count} 个对话，但仍有相关内容未清除。"
  },
  ghostIntro: {
    en: "Leftovers that nobody can use. Cleaning moves those with a folder to the trash, and drops stale records.",
    zh: "无法再使用的残留。清理会把仍有文件夹的移入回收站，并清除失效的记录。"
  },
  ghosts: { en: ["{count} ghost", "{count} ghosts"], zh: "{count} 个残留" },
  scanning: { en: "Scanning…", zh: "正在扫描…" },
  scanAgain: { en: "Scan again", zh: "重新扫描" },
  noGhosts: { en: "No ghosts were found.", zh: "未发现残留。" },
  clean: { en: "Clean", zh: "清理" },
  cleanAll: { en: "Clean all", zh: "全部清理" },
  cleaned: { en: ["Cleaned {count} ghost.", "Cleaned {count} ghosts."], zh: "已清理 {count} 个残留。" },
  byHand: { en: "Move it out of the sessions folder by hand.", zh: "请手动将其移出 sessions 文件夹。" },
  blank: { en: "Blank", zh: "空白" },
  orphan: { en: "Orphan", zh: "孤立" },
  "stale-record": { en: "Stale record", zh: "失效记录" },
  unreadable: { en: "Unreadable", zh: "无法读取" },
  "trash/delete": { en: "“{title}” was not deleted. {reason}", zh: "未能删除“{title}”。{reason}" },
  "trash/restore": { en: "“{title}” was not restored. {reason}", zh: "未能恢复“{title}”。{reason}" },
  "trash/purge": { en: "“{title}” was not purged. {reason}", zh: "未能彻底删除“{title}”。{reason}" },
  "ghosts/clean": { en: "“{title}” was not cleaned. {reason}", zh: "未能清理“{title}”。{reason}" },
  moreFailed: { en: "{count} more failed.", zh: "另有 {count} 个失败。" }
});

// src/trash/api.ts
var UNDO_MS = 3e3;
var FAILURES_SHOWN = 3;
var titleOf2 = ({ title: title2 }) => title2 || t3("untitled");
var folderName2 = (cwd) => cwd.split(/[\\/]/).filter(Boolean).at(-1) ?? cwd;
var totalBytes = (items) => items.reduce((sum, { bytes }) => sum + bytes, 0);
async function change(op, sessions, choices = {}) {
  const request = { sessionIds: sessions.map(({ id }) => id), ...choices };
  const { failed, warnings = [] } = await call(op, request).finally(refetch);
  if (op === "trash/restore") refreshSessions().catch(() => {
  });
  const told = failed.slice(0, FAILURES_SHOWN).map((failure) => {
    const session = sessions.find(({ id }) => id === failure.id);
    return t3(op, { title: session ? titleOf2(session) : t3("version"), reason: noticeText(failure) });
  });
  if (failed.length > FAILURES_SHOWN) told.push(t3("moreFailed", { count: failed.length - FAILURES_SHOWN }));
  for (const text of told) toast(text, { tone: "warning", sticky: true });
  for (const warning of warnings) toast(noticeText(warning), { tone: "warning", sticky: true, key: warning.message });
  const refused = new Set(failed.map(({ id }) => id));
  return { done: sessions.filter(({ id }) => !refused.has(id)), inFull: warnings.length === 0 };
}
async function restore(sessions) {
  const { done: back } = await change("trash/restore", sessions);
  if (back.length > 0) toast(t3("restored", { count: back.length }));
  return back;
}
async function deleteWithUndo(sessions, choices, afterUndo) {
  const { done: deleted } = await change("trash/delete", sessions, choices);
  if (deleted.length === 0) return;
  const text = deleted.length === 1 ? t3("deletedOne", { title: titleOf2(deleted[0]) }) : t3("deletedMany", { count: deleted.length });
  const undo2 = async () => (await change("trash/restore", deleted)).done.length > 0 && afterUndo?.();
  toast(text, { key: `deleted-${deleted[0].id}`, holdMs: UNDO_MS, action: { label: common("undo"), run: undo2 } });
}

// src/trash/choosing.tsx
var import_dsh_client_ui_primitives20 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react36 = require("react");
var import_jsx_runtime44 = require("react/jsx-runtime");
function useSearch(items) {
  const [query, setQuery] = (0, import_react36.useState)("");
  const found = (0, import_react36.useMemo)(() => {
    const words = query.toLowerCase().split(/\s+/);
    return items.filter((item) => {
      const text = `${titleOf2(item)}
${item.cwd}`.toLowerCase();
      return words.every((word) => text.includes(word)) || item.id === query.trim();
    });
  }, [items, query]);
  const field = /* @__PURE__ */ (0, import_jsx_runtime44.jsx)("div", { className: "tb-grow tb-trash-search", children: /* @__PURE__ */ (0, import_jsx_runtime44.jsx)(
    import_dsh_client_ui_primitives20.Input,
    {
      type: "search",
      icon: /* @__PURE__ */ (0, import_jsx_runtime44.jsx)(Icon, { name: "Search" }),
      placeholder: t3("search"),
      "aria-label": t3("search"),
      value: query,
      onChange: (event) => setQuery(event.target.value)
    }
  ) });
  return { found, field };
}
function useSelection(items) {
  const [ids, setIds] = (0, import_react36.useState)(/* @__PURE__ */ new Set());
  const chosen = (0, import_react36.useMemo)(() => items.filter(({ id }) => ids.has(id)), [items, ids]);
  if (chosen.length < ids.size) setIds(new Set(chosen.map(({ id }) => id)));
  function set(changed, on) {
    const next = new Set(ids);
    for (const { id } of changed) next[on ? "add" : "delete"](id);
    setIds(next);
  }
  return { items, chosen, has: ({ id }) => ids.has(id), set };
}
function useAction() {
  const [busy, setBusy] = (0, import_react36.useState)(false);
  function run(action) {
    setBusy(true);
    void action().catch(toastError).finally(() => setBusy(false));
  }
  return { busy, run };
}
function Chooser({ label, selection, summary, busy, actions, children }) {
  const { items, chosen, has, set } = selection;
  const all = chosen.length === items.length || chosen.length > 0 && "mixed";
  return /* @__PURE__ */ (0, import_jsx_runtime44.jsxs)("div", { className: "tb-trash-chooser", children: [
    /* @__PURE__ */ (0, import_jsx_runtime44.jsxs)("div", { className: "tb-trash-bar", children: [
      /* @__PURE__ */ (0, import_jsx_runtime44.jsx)(Checkbox, { label: t3("selectAll"), checked: all, onChange: (on) => set(items, on) }),
      /* @__PURE__ */ (0, import_jsx_runtime44.jsx)("span", { className: "tb-grow tb-muted", children: summary }),
      busy && /* @__PURE__ */ (0, import_jsx_runtime44.jsx)(Spinner, {}),
      actions
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime44.jsx)(WindowedList, { label, className: "tb-trash-list", items, itemKey: ({ id }) => id, rowHeight: 56, children: (item) => /* @__PURE__ */ (0, import_jsx_runtime44.jsxs)("div", { className: "tb-trash-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime44.jsx)(Checkbox, { label: t3("select", { title: titleOf2(item) }), checked: has(item), onChange: (on) => set([item], on) }),
      children(item)
    ] }) })
  ] });
}
function Waiting2({ children }) {
  return /* @__PURE__ */ (0, import_jsx_runtime44.jsxs)("div", { className: "tb-empty", children: [
    /* @__PURE__ */ (0, import_jsx_runtime44.jsx)(Spinner, {}),
    children
  ] });
}

// src/trash/DeleteDialog.tsx
var import_jsx_runtime45 = require("react/jsx-runtime");
async function askAndDelete(sessions, { afterDelete, afterUndo }) {
  const plan = await call("trash/plan", { sessionIds: sessions.map(({ id }) => id) });
  const remove2 = (choices) => deleteWithUndo(sessions, choices, afterUndo).then(afterDelete);
  if (plan.versions.length === 0 && plan.terminals.length === 0) return remove2({});
  showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime45.jsx)(DeleteDialog2, { sessions, plan, remove: remove2, close }));
}
function DeleteDialog2({ sessions, plan, remove: remove2, close }) {
  const [withVersions, setWithVersions] = (0, import_react37.useState)(true);
  const { busy, run } = useAction();
  const terminals = plan.terminals.flatMap(({ sessionId, label }) => {
    const session = sessions.find(({ id }) => id === sessionId);
    if (!session && !withVersions) return [];
    return [session ? t3("terminalOf", { label, title: titleOf2(session) }) : t3("terminalOfVersion", { label })];
  });
  const closeTerminals = terminals.length > 0;
  const title2 = sessions.length === 1 ? t3("askDeleteOne", { title: titleOf2(sessions[0]) }) : t3("askDeleteMany", { count: sessions.length });
  const footer = /* @__PURE__ */ (0, import_jsx_runtime45.jsxs)(import_jsx_runtime45.Fragment, { children: [
    busy && /* @__PURE__ */ (0, import_jsx_runtime45.jsx)(Spinner, {}),
    /* @__PURE__ */ (0, import_jsx_runtime45.jsx)(import_dsh_client_ui_primitives21.Button, { variant: "outline", "data-modal-autofocus": closeTerminals || void 0, disabled: busy, onClick: close, children: common("cancel") }),
    /* @__PURE__ */ (0, import_jsx_runtime45.jsx)(
      import_dsh_client_ui_primitives21.Button,
      {
        variant: closeTerminals ? "outline" : "primary",
        className: closeTerminals ? "tb-trash-danger" : void 0,
        "data-modal-autofocus": !closeTerminals || void 0,
        disabled: busy,
        onClick: () => run(() => remove2({ withVersions, closeTerminals }).finally(close)),
        children: t3(closeTerminals ? "endAndDelete" : "delete")
      }
    )
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime45.jsxs)(Dialog, { title: title2, onClose: close, footer, children: [
    /* @__PURE__ */ (0, import_jsx_runtime45.jsx)("p", { children: t3("goesToTrash", { count: sessions.length }) }),
    closeTerminals && /* @__PURE__ */ (0, import_jsx_runtime45.jsxs)(Banner, { tone: "warning", children: [
      t3("terminalsEnd", { count: terminals.length }),
      /* @__PURE__ */ (0, import_jsx_runtime45.jsx)("ul", { className: "tb-trash-terminals", children: terminals.map((text, index) => /* @__PURE__ */ (0, import_jsx_runtime45.jsx)("li", { children: text }, index)) })
    ] }),
    plan.versions.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime45.jsxs)(import_jsx_runtime45.Fragment, { children: [
      /* @__PURE__ */ (0, import_jsx_runtime45.jsx)(Checkbox, { checked: withVersions, disabled: busy, onChange: setWithVersions, children: t3("deleteVersions", { count: plan.versions.length }) }),
      /* @__PURE__ */ (0, import_jsx_runtime45.jsx)("p", { className: "tb-muted", children: t3("aboutVersions") })
    ] })
  ] });
}

// src/trash/drafts.ts
function followDrafts() {
  let listed = sessionList().getSnapshot().byId;
  function onListChange() {
    const [before, now] = [listed, listed = sessionList().getSnapshot().byId];
    if (before === now) return;
    for (const id in before) if (!(id in now)) setDraftAside(id);
    for (const id in now) if (!(id in before)) putDraftBack(id);
  }
  async function eraseDraftsOfPurged() {
    const unlisted = [...sessionsWithDrafts(), ...sessionsWithDraftsAside()].filter((id) => !(id in listed));
    if (unlisted.length === 0) return;
    const trashed = new Set((await call("trash/list")).items.map(({ id }) => id));
    for (const id of unlisted) if (trashed.has(id) && !(id in listed)) setDraftAside(id);
    for (const sessionId of sessionsWithDraftsAside().filter((id) => !trashed.has(id))) {
      await call("trash/preview", { sessionId }).catch((failure) => errorCode(failure) === "not-found" && eraseDraft(sessionId));
    }
  }
  const check = () => void eraseDraftsOfPurged().catch(() => {
  });
  const stops = [
    sessionList().subscribe(() => guarded("keeping drafts", onListChange)),
    onEvent("trash.changed", check),
    onEvent("refetch", check)
  ];
  guarded("keeping drafts", () => sessionsWithDraftsAside().filter((id) => id in listed).forEach(putDraftBack));
  return () => stops.forEach((stop) => stop());
}

// src/trash/Page.tsx
var import_dsh_client_ui_primitives27 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react42 = require("react");

// src/trash/Deleted.tsx
var import_dsh_client_ui_primitives24 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react39 = require("react");

// src/trash/Preview.tsx
var import_dsh_client_ui_primitives22 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_jsx_runtime46 = require("react/jsx-runtime");
var scrollToEnd = (list) => list?.scrollTo({ top: list.scrollHeight });
function Preview({ session, close, onRestore }) {
  const { data, error } = useQuery("trash/preview", { sessionId: session.id });
  function restore2() {
    close();
    onRestore?.();
  }
  const footer = /* @__PURE__ */ (0, import_jsx_runtime46.jsxs)(import_jsx_runtime46.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime46.jsx)(import_dsh_client_ui_primitives22.Button, { variant: "outline", "data-modal-autofocus": true, onClick: close, children: common("close") }),
    onRestore && /* @__PURE__ */ (0, import_jsx_runtime46.jsx)(import_dsh_client_ui_primitives22.Button, { variant: "primary", onClick: restore2, children: t3("restore") })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime46.jsxs)(Dialog, { title: titleOf2(session), size: "medium", onClose: close, footer, children: [
    error && /* @__PURE__ */ (0, import_jsx_runtime46.jsx)(Banner, { tone: "error", children: error }),
    !data && !error && /* @__PURE__ */ (0, import_jsx_runtime46.jsx)(Waiting2, { children: common("loading") }),
    data?.messages.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime46.jsx)("div", { className: "tb-empty", children: t3("noMessages") }),
    data && data.messages.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime46.jsx)("ol", { ref: scrollToEnd, className: "tb-trash-messages", "aria-label": t3("latestMessages"), tabIndex: 0, children: data.messages.map(({ role, text }, index) => /* @__PURE__ */ (0, import_jsx_runtime46.jsxs)("li", { "data-role": role, children: [
      /* @__PURE__ */ (0, import_jsx_runtime46.jsx)("small", { children: t3(role) }),
      /* @__PURE__ */ (0, import_jsx_runtime46.jsx)("p", { children: text })
    ] }, index)) })
  ] });
}

// src/trash/PurgeDialog.tsx
var import_dsh_client_ui_primitives23 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react38 = require("react");
var import_jsx_runtime47 = require("react/jsx-runtime");
function PurgeDialog({ chosen, versions, close }) {
  const [withVersions, setWithVersions] = (0, import_react38.useState)(true);
  const sessions = withVersions ? [...chosen, ...versions] : chosen;
  const { busy, run } = useAction();
  async function purge() {
    const { done, inFull } = await change("trash/purge", sessions).finally(close);
    if (done.length > 0) toast(t3(inFull ? "purged" : "purgedInPart", { count: done.length, size: formatBytes(totalBytes(done)) }));
  }
  const title2 = chosen.length === 1 ? t3("askPurgeOne", { title: titleOf2(chosen[0]) }) : t3("askPurgeMany", { count: chosen.length });
  const footer = /* @__PURE__ */ (0, import_jsx_runtime47.jsxs)(import_jsx_runtime47.Fragment, { children: [
    busy && /* @__PURE__ */ (0, import_jsx_runtime47.jsx)(Spinner, {}),
    /* @__PURE__ */ (0, import_jsx_runtime47.jsx)(import_dsh_client_ui_primitives23.Button, { variant: "outline", "data-modal-autofocus": true, disabled: busy, onClick: close, children: common("cancel") }),
    /* @__PURE__ */ (0, import_jsx_runtime47.jsx)(import_dsh_client_ui_primitives23.Button, { variant: "outline", className: "tb-trash-danger", disabled: busy, onClick: () => run(purge), children: t3("purge") })
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime47.jsxs)(Dialog, { title: title2, onClose: close, footer, children: [
    /* @__PURE__ */ (0, import_jsx_runtime47.jsx)(Banner, { tone: "warning", children: t3("final") }),
    versions.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime47.jsx)(Checkbox, { checked: withVersions, disabled: busy, onChange: setWithVersions, children: t3("purgeVersions", { count: versions.length }) }),
    /* @__PURE__ */ (0, import_jsx_runtime47.jsx)("p", { children: t3("goes", { size: formatBytes(totalBytes(sessions)) }) }),
    /* @__PURE__ */ (0, import_jsx_runtime47.jsx)("p", { className: "tb-muted", children: t3("stays") })
  ] });
}

// src/trash/Deleted.tsx
var import_jsx_runtime48 = require("react/jsx-runtime");
var { compare } = new Intl.Collator(void 0, { numeric: true });
var ORDERS = {
  // The server lists them as they were deleted, whatever the clock said.
  latest: (items) => items,
  oldest: (items) => items.reverse(),
  largest: (items) => items.sort((a, b) => b.bytes - a.bytes),
  byTitle: (items) => items.sort((a, b) => compare(a.title, b.title)),
  byWorkspace: (items) => items.sort((a, b) => compare(folderName2(a.cwd), folderName2(b.cwd)))
};
function Deleted() {
  const { data, error } = useQuery("trash/list", {}, ["trash.changed"]);
  return /* @__PURE__ */ (0, import_jsx_runtime48.jsxs)(import_jsx_runtime48.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime48.jsx)("p", { className: "tb-muted", children: t3("intro") }),
    error && /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(Banner, { tone: "error", children: error }),
    data?.purgeOff && /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(Banner, { tone: "warning", children: noticeText(data.purgeOff) }),
    !data && !error && /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(Waiting2, { children: common("loading") }),
    data && (data.items.length > 0 ? /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(List, { items: data.items, canPurge: !data.purgeOff }) : /* @__PURE__ */ (0, import_jsx_runtime48.jsx)("div", { className: "tb-empty", children: t3("empty") }))
  ] });
}
function List({ items, canPurge }) {
  const [order, setOrder] = (0, import_react39.useState)("latest");
  const { found, field } = useSearch((0, import_react39.useMemo)(() => ORDERS[order]([...items]), [items, order]));
  const selection = useSelection(found);
  const { busy, run } = useAction();
  const { chosen } = selection;
  const counted = chosen.length > 0 ? chosen : found;
  const count = t3(chosen.length > 0 ? "selected" : "sessions", { count: counted.length });
  function askToPurge(sessions) {
    const ids = new Set(sessions.map(({ id }) => id));
    const versions = items.filter(({ id, versionOf }) => versionOf && ids.has(versionOf) && !ids.has(id));
    showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(PurgeDialog, { chosen: sessions, versions, close }));
  }
  const actions = chosen.length > 0 ? /* @__PURE__ */ (0, import_jsx_runtime48.jsxs)(import_jsx_runtime48.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(import_dsh_client_ui_primitives24.Button, { variant: "outline", size: "sm", disabled: busy, onClick: () => run(() => restore(chosen)), children: t3("restore") }),
    canPurge && /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(import_dsh_client_ui_primitives24.Button, { variant: "outline", size: "sm", className: "tb-trash-danger", disabled: busy, onClick: () => askToPurge(chosen), children: t3("purge") })
  ] }) : (
    // Beside a search it would remove more than the page shows.
    canPurge && found.length === items.length && /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(import_dsh_client_ui_primitives24.Button, { variant: "outline", size: "sm", className: "tb-trash-danger", disabled: busy, onClick: () => askToPurge(items), children: t3("emptyTrash") })
  );
  return /* @__PURE__ */ (0, import_jsx_runtime48.jsxs)(import_jsx_runtime48.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime48.jsxs)("div", { className: "tb-trash-line", children: [
      field,
      /* @__PURE__ */ (0, import_jsx_runtime48.jsx)("select", { "aria-label": t3("sort"), value: order, onChange: (event) => setOrder(event.target.value), children: Object.keys(ORDERS).map((value) => /* @__PURE__ */ (0, import_jsx_runtime48.jsx)("option", { value, children: t3(value) }, value)) })
    ] }),
    found.length === 0 ? /* @__PURE__ */ (0, import_jsx_runtime48.jsx)("div", { className: "tb-empty", children: t3("noMatch") }) : /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(
      Chooser,
      {
        label: t3("trashView"),
        selection,
        summary: canPurge ? `${count} · ${t3("frees", { size: formatBytes(totalBytes(counted)) })}` : count,
        busy,
        actions,
        children: (item) => /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(Row, { item, busy, onRestore: () => run(() => restore([item])), onPurge: canPurge ? () => askToPurge([item]) : void 0 })
      }
    )
  ] });
}
function Row({ item, busy, onRestore, onPurge }) {
  const title2 = titleOf2(item);
  const facts = [
    item.versionOf && t3("version"),
    folderName2(item.cwd),
    t3("deletedAt", { time: formatTime(item.deletedAt) }),
    t3("turns", { count: item.turns }),
    item.members > 1 && t3("subagents", { count: item.members - 1 }),
    onPurge && formatBytes(item.bytes),
    item.purgeAt && t3("purgeAt", { time: formatTime(item.purgeAt) })
  ];
  const preview = () => showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(Preview, { session: item, close, onRestore: item.restorable ? onRestore : void 0 }));
  return /* @__PURE__ */ (0, import_jsx_runtime48.jsxs)(import_jsx_runtime48.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime48.jsxs)("button", { type: "button", className: "tb-grow tb-trash-text", "aria-label": t3("preview", { title: title2 }), title: item.cwd, onClick: preview, children: [
      /* @__PURE__ */ (0, import_jsx_runtime48.jsx)("span", { className: "tb-clip", children: title2 }),
      /* @__PURE__ */ (0, import_jsx_runtime48.jsx)("small", { children: facts.filter(Boolean).join(" · ") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(import_dsh_client_ui_primitives24.Button, { variant: "ghost", size: "sm", "aria-label": t3("restoreOne", { title: title2 }), disabled: busy || !item.restorable, onClick: onRestore, children: t3("restore") }),
    onPurge && /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(IconButton, { label: t3("purgeOne", { title: title2 }), disabled: busy, onClick: onPurge, children: /* @__PURE__ */ (0, import_jsx_runtime48.jsx)(Icon, { name: "Trash" }) })
  ] });
}

// src/trash/Ghosts.tsx
var import_dsh_client_ui_primitives25 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react40 = require("react");
var import_jsx_runtime49 = require("react/jsx-runtime");
function Ghosts() {
  const { data, error } = useQuery("ghosts/scan", {}, ["trash.changed"]);
  const ghosts = (0, import_react40.useMemo)(() => (data?.items ?? []).map((ghost) => ({ ...ghost, title: ghost.title || ghost.id })), [data]);
  const selection = useSelection(ghosts);
  const { busy, run } = useAction();
  const { chosen } = selection;
  const counted = chosen.length > 0 ? chosen : ghosts;
  async function clean() {
    const { done: cleaned } = await change("ghosts/clean", counted);
    if (cleaned.length > 0) toast(t3("cleaned", { count: cleaned.length }));
  }
  const count = t3(chosen.length > 0 ? "selected" : "ghosts", { count: counted.length });
  const action = /* @__PURE__ */ (0, import_jsx_runtime49.jsx)(import_dsh_client_ui_primitives25.Button, { variant: "outline", size: "sm", disabled: busy, onClick: () => run(clean), children: t3(chosen.length > 0 ? "clean" : "cleanAll") });
  return /* @__PURE__ */ (0, import_jsx_runtime49.jsxs)(import_jsx_runtime49.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime49.jsxs)("p", { className: "tb-muted", children: [
      t3("ghostIntro"),
      " ",
      /* @__PURE__ */ (0, import_jsx_runtime49.jsx)("button", { type: "button", className: "tb-link", onClick: () => refetch(), children: t3("scanAgain") })
    ] }),
    error && /* @__PURE__ */ (0, import_jsx_runtime49.jsx)(Banner, { tone: "error", children: error }),
    data?.warnings.map((warning) => /* @__PURE__ */ (0, import_jsx_runtime49.jsx)(Banner, { tone: "warning", children: noticeText(warning) }, warning.message)),
    !data && !error && /* @__PURE__ */ (0, import_jsx_runtime49.jsx)(Waiting2, { children: t3("scanning") }),
    data?.warnings.length === 0 && ghosts.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime49.jsx)("div", { className: "tb-empty", children: t3("noGhosts") }),
    ghosts.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime49.jsx)(Chooser, { label: t3("ghostView"), selection, summary: `${count} · ${formatBytes(totalBytes(counted))}`, busy, actions: action, children: (ghost) => /* @__PURE__ */ (0, import_jsx_runtime49.jsx)(Row2, { ghost }) })
  ] });
}
function Row2({ ghost }) {
  const reason = `${noticeText(ghost.reason)} ${ghost.cleanable ? "" : t3("byHand")}`.trim();
  return /* @__PURE__ */ (0, import_jsx_runtime49.jsxs)(import_jsx_runtime49.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime49.jsxs)(
      "button",
      {
        type: "button",
        className: "tb-grow tb-trash-text",
        disabled: ghost.kind !== "orphan",
        onClick: () => showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime49.jsx)(Preview, { session: ghost, close })),
        children: [
          /* @__PURE__ */ (0, import_jsx_runtime49.jsx)("span", { className: "tb-clip", children: ghost.title }),
          /* @__PURE__ */ (0, import_jsx_runtime49.jsx)("small", { children: [reason, folderName2(ghost.cwd), formatBytes(ghost.bytes)].filter(Boolean).join(" · ") })
        ]
      }
    ),
    /* @__PURE__ */ (0, import_jsx_runtime49.jsx)("span", { className: "tb-tag", children: t3(ghost.kind) })
  ] });
}

// src/trash/Picker.tsx
var import_dsh_client_ui_primitives26 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react41 = require("react");
var import_jsx_runtime50 = require("react/jsx-runtime");
function Picker({ close }) {
  const { byId } = useHostList(sessionList());
  const { archivedSessionIds } = useHostList(workspaceList());
  const sessions = (0, import_react41.useMemo)(() => {
    const archived = new Set(archivedSessionIds);
    return Object.values(byId).filter(({ origin, blank }) => origin !== "subagent" && !blank).map(({ id, displayTitle, cwd = "", updatedAt = 0, running }) => {
      const tag = running ? "running" : archived.has(id) && "archived";
      return { id, title: displayTitle, cwd, updatedAt, tag };
    }).sort((a, b) => b.updatedAt - a.updatedAt);
  }, [byId, archivedSessionIds]);
  const { found, field } = useSearch(sessions);
  const selection = useSelection(found);
  const { busy, run } = useAction();
  const { chosen } = selection;
  const footer = /* @__PURE__ */ (0, import_jsx_runtime50.jsxs)(import_jsx_runtime50.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime50.jsx)(import_dsh_client_ui_primitives26.Button, { variant: "outline", onClick: close, children: common("cancel") }),
    /* @__PURE__ */ (0, import_jsx_runtime50.jsx)(import_dsh_client_ui_primitives26.Button, { variant: "primary", disabled: busy || chosen.length === 0, onClick: () => run(() => askAndDelete(chosen, { afterDelete: close })), children: t3("delete") })
  ] });
  const summary = chosen.length > 0 ? t3("selected", { count: chosen.length }) : t3("sessions", { count: found.length });
  return /* @__PURE__ */ (0, import_jsx_runtime50.jsxs)(Dialog, { title: t3("pickTitle"), size: "medium", onClose: close, footer, children: [
    /* @__PURE__ */ (0, import_jsx_runtime50.jsx)("div", { className: "tb-trash-line", children: field }),
    found.length === 0 ? /* @__PURE__ */ (0, import_jsx_runtime50.jsx)("div", { className: "tb-empty", children: t3(sessions.length > 0 ? "noMatch" : "pickEmpty") }) : /* @__PURE__ */ (0, import_jsx_runtime50.jsx)(Chooser, { label: t3("pickTitle"), selection, summary, busy, children: (session) => /* @__PURE__ */ (0, import_jsx_runtime50.jsxs)(import_jsx_runtime50.Fragment, { children: [
      /* @__PURE__ */ (0, import_jsx_runtime50.jsxs)("div", { className: "tb-grow tb-trash-text", onClick: () => selection.set([session], !selection.has(session)), children: [
        /* @__PURE__ */ (0, import_jsx_runtime50.jsx)("span", { className: "tb-clip", children: titleOf2(session) }),
        /* @__PURE__ */ (0, import_jsx_runtime50.jsx)("small", { children: `${folderName2(session.cwd)} · ${formatTime(session.updatedAt)}` })
      ] }),
      session.tag && /* @__PURE__ */ (0, import_jsx_runtime50.jsx)("span", { className: "tb-tag", children: t3(session.tag) })
    ] }) })
  ] });
}

// src/trash/Page.tsx
var import_jsx_runtime51 = require("react/jsx-runtime");
function Page2() {
  const [view, setView] = (0, import_react42.useState)("trashView");
  const options = ["trashView", "ghostView"].map((value) => ({ value, label: t3(value) }));
  return /* @__PURE__ */ (0, import_jsx_runtime51.jsxs)("section", { className: "tb-trash", "aria-label": t3("title"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime51.jsx)("h2", { children: t3("title") }),
    /* @__PURE__ */ (0, import_jsx_runtime51.jsxs)("div", { className: "tb-trash-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime51.jsx)(Segmented, { label: t3("view"), value: view, options, onChange: setView }),
      /* @__PURE__ */ (0, import_jsx_runtime51.jsx)("span", { className: "tb-grow" }),
      /* @__PURE__ */ (0, import_jsx_runtime51.jsx)(import_dsh_client_ui_primitives27.Button, { variant: "outline", size: "sm", onClick: () => showDialog((close) => /* @__PURE__ */ (0, import_jsx_runtime51.jsx)(Picker, { close })), children: t3("pick") })
    ] }),
    view === "trashView" ? /* @__PURE__ */ (0, import_jsx_runtime51.jsx)(Deleted, {}) : /* @__PURE__ */ (0, import_jsx_runtime51.jsx)(Ghosts, {})
  ] });
}

// src/trash/staleRows.ts
function dropStaleRows() {
  let trashed = [];
  let count = Infinity;
  function check() {
    const { byId } = sessionList().getSnapshot();
    if (!trashed.some(({ id }) => id in byId)) return;
    trashed = [];
    refreshSessions().then(refreshSessions).catch(() => {
    });
  }
  async function follow3() {
    trashed = (await call("trash/list")).items;
    if (!hasArchiveView && trashed.length < count) void refreshSessions().catch(() => {
    });
    count = trashed.length;
    check();
  }
  const stops = [sessionList().subscribe(check), onEvent("trash.changed", () => void follow3().catch(() => {
  }))];
  return () => stops.forEach((stop) => stop());
}

// src/trash/trash.css
var trash_default = ".tb-trash { display: flex; flex-direction: column; gap: 12px; min-width: 0; color: var(--tb-text); font-size: 14px; line-height: 22px; }\n.tb-trash h2 { margin: 0; font-size: 16px; font-weight: 500; line-height: 24px; }\n.tb-trash > p { margin: 0; font-size: 13px; line-height: 20px; }\n.tb-trash-line { display: flex; flex: none; align-items: center; gap: 8px; }\n.tb-trash-search > * { display: flex; box-sizing: border-box; width: 100%; }\n.tb-trash .tb-trash-search input::placeholder { color: var(--tb-muted); }\n.tb-trash-line select {\n  height: 32px; padding: 0 8px; border: 1px solid var(--tb-border); border-radius: 8px;\n  background: var(--dsw-alias-bg-layer-2); color: inherit; font: inherit; font-size: 13px;\n}\nbutton.tb-trash-danger[class], .tb-trash-danger > .tb-icon-button:hover:enabled { color: var(--tb-bad); }\nspan.tb-trash-danger { display: contents; }\n\n.tb-trash-chooser { display: flex; flex-direction: column; min-height: 0; border: 1px solid var(--tb-border); border-radius: var(--tb-radius); overflow: hidden; }\n.tb-trash-bar, .tb-trash-row { display: flex; align-items: center; gap: 8px; box-sizing: border-box; padding: 8px 10px 8px 14px; }\n.tb-trash-bar { flex: none; min-height: 46px; font-size: 13px; }\n:is(.tb-trash-bar, .tb-trash-row) > .tb-checkbox { margin-right: 4px; }\n:is(.tb-trash-bar, .tb-trash-row) > button:not(.tb-grow) { flex: none; }\n.tb-trash-list { max-height: max(168px, min(100vh, 848px) - 390px); }\n.tb-trash-row { min-height: 56px; padding-block: 7px; border-top: 1px solid var(--tb-border); }\n.tb-trash-row:hover { background: var(--tb-hover); }\n.tb-trash-text { display: grid; padding: 0; border: 0; background: none; color: inherit; font: inherit; text-align: start; cursor: pointer; }\n.tb-trash-text:disabled { cursor: default; user-select: text; }\n.tb-trash-text:focus-visible { outline: 2px solid var(--tb-accent); outline-offset: 2px; }\n:is(.tb-trash-text, .tb-trash-messages) small { color: var(--tb-muted); font-size: 12px; line-height: 19px; overflow-wrap: anywhere; }\n\n.tb-trash-messages { display: flex; flex-direction: column; gap: 10px; max-height: 56vh; margin: 0; padding: 0; overflow-y: auto; list-style: none; }\n.tb-trash-messages li { padding: 6px 12px 8px; border-radius: var(--tb-radius); }\n.tb-trash-messages li[data-role='user'] { background: var(--tb-hover); }\n.tb-trash-messages p { white-space: pre-wrap; overflow-wrap: anywhere; }\n.tb-trash-terminals { max-height: 30vh; margin: 4px 0 0; padding-inline-start: 18px; overflow-y: auto; overflow-wrap: anywhere; }\n";

// src/trash/index.tsx
var import_jsx_runtime52 = require("react/jsx-runtime");
function reopener(id) {
  const files = guarded("reading the composer", () => readComposer(id).files) ?? [];
  return async () => {
    await openSession(id);
    if (files.length === 0) return;
    const present = readComposer(id);
    if (present.files.length === 0) writeComposer(id, { text: present.text, files });
  };
}
function remove(id) {
  const title2 = sessionList().getSnapshot().byId[id]?.displayTitle ?? "";
  const afterUndo = currentSession() === id ? reopener(id) : void 0;
  askAndDelete([{ id, title: title2 }], { afterUndo }).catch(toastError);
}
function MenuItem({ sessionId, useMenuOpenState }) {
  const [, setOpen] = useMenuOpenState();
  function onSelect() {
    setOpen(false);
    remove(sessionId);
  }
  return MenuItemButton && /* @__PURE__ */ (0, import_jsx_runtime52.jsx)(MenuItemButton, { danger: true, separatorBefore: true, icon: /* @__PURE__ */ (0, import_jsx_runtime52.jsx)(Icon, { name: "Trash" }), onSelect, children: t3("delete") });
}
function HeaderButton({ sessionId }) {
  if (sessionList().getSnapshot().byId[sessionId]?.origin === "subagent") return null;
  return /* @__PURE__ */ (0, import_jsx_runtime52.jsx)("span", { className: "tb-trash-danger", children: /* @__PURE__ */ (0, import_jsx_runtime52.jsx)(IconButton, { label: t3("deleteSession"), onClick: () => remove(sessionId), children: /* @__PURE__ */ (0, import_jsx_runtime52.jsx)(Icon, { name: "Trash" }) }) });
}
function register4() {
  addStyles(trash_default);
  slot("settings.section", { id: "takeback-trash", order: 90, label: () => t3("title") }, Page2);
  if (MenuItemButton) slot("sidebar.workspaces.session.menu.item", { id: "takeback-delete", order: 500 }, MenuItem);
  else slot("conversation.session.header.utilities", { id: "takeback-delete", order: 60 }, HeaderButton);
  whileLoaded(releaseRemovedSession);
  whileLoaded(followDrafts);
  whileLoaded(dropStaleRows);
}

// src/index.ts
var parts = { frame: register, recall: register2, settings: register3, trash: register4 };
var name = "dsh-takeback";
var inject = ["slots", "locale", "sessions", "workspaces"];
function apply(context2) {
  attach(context2);
  for (const [part, register5] of Object.entries(parts)) guarded(part, register5);
}
return module.exports;
} });
