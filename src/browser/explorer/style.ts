import { STYLE } from '../../report/style.ts';

/** The report's style, with the controls beside the results or, on a narrow screen, in a tray below them. */
export const EXPLORER_STYLE = `${STYLE}
body { max-width: 1440px; margin: 1.4rem auto 0; }
[hidden] { display: none !important; }
:focus-visible { outline: 2px solid #0072b2; outline-offset: 2px; }
.explorer { display: grid; grid-template-columns: 320px minmax(0, 1fr); gap: 2rem; align-items: start; margin-top: 1rem; }
.explorer > main { padding-bottom: 2rem; }
aside { position: sticky; top: 0.5rem; display: flex; flex-direction: column; max-height: calc(100vh - 1rem);
  border: 1px solid #d4d8dd; border-radius: 8px; background: #f8f9fa; box-sizing: border-box; }
.actions { display: flex; flex-wrap: wrap; gap: 0.35rem; padding: 0.6rem; border-bottom: 1px solid #d4d8dd; }
.actions button { flex: auto; }
:is(.actions, .pinned) button { padding: 0.4rem 0.45rem; border: 1px solid #8a939d; border-radius: 5px; color: inherit; background: #fff;
  font: inherit; font-size: 0.84rem; white-space: nowrap; cursor: pointer; }
:is(.actions, .pinned) button:hover { border-color: #0072b2; }
:is(.actions, .pinned) button:disabled { opacity: 0.5; cursor: default; }
aside .actions button:first-child { border-color: #0072b2; color: #fff; background: #0072b2; }
.controls { padding: 0 0.8rem 0.5rem; overflow-y: auto; }
.controls summary { margin: 0; padding: 0.55rem 0 0.2rem; color: inherit; font-size: 1rem; font-weight: 600; cursor: pointer; }
.control { display: grid; grid-template-columns: minmax(0, 1fr) 5.4rem; gap: 0 0.5rem; align-items: center; margin: 0.35rem 0;
  font-size: 0.88rem; line-height: 1.3; }
.control.changed [type=text], .control.changed select { border-color: #0072b2; background: #dceefa; }
.control [type=text], .control select { width: 100%; padding: 0.2rem 0.35rem; border: 1px solid #8a939d; border-radius: 4px;
  color: inherit; background: #fff; font: inherit; box-sizing: border-box; }
.control:not(.broad) [type=text] { text-align: right; }
.control [type=range], .control .note, .broad > * { grid-column: 1 / -1; }
.control [type=range] { width: 100%; height: 1.5rem; margin: 0; accent-color: #0072b2; }
.control .note { margin: 0; font-size: 0.78rem; }
.progress { display: flex; gap: 0.7rem; align-items: center; color: #555e69; font-size: 0.86rem; }
progress { width: 7rem; accent-color: #0072b2; }
#pinned { display: flex; flex-wrap: wrap; gap: 0.4rem; align-items: center; margin: 0.7rem 0 0; padding: 0.5rem 0.8rem;
  border: 1px dashed #8a939d; border-radius: 6px; font-size: 0.9rem; }
#pinned span { flex: 1 1 16rem; }
.stale { opacity: 0.4; }
.overview { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 420px), 1fr)); gap: 0 2rem; }
.overview > * { min-width: 0; }
.overview h2 { margin: 0.9rem 0 0; font-size: 1rem; }
.overview figure { margin: 0.8rem 0; }
.overview .chart { width: 100%; max-width: 580px; aspect-ratio: var(--narrow-shape); }
.overview .chart > g { transform: var(--narrow-place); }
.overview .answer p:first-child { font-size: 1.05rem; }
#details { max-width: 880px; }
.figures { width: 100%; margin-top: 0.7rem; font-size: 0.92rem; }
.figures thead th:first-child { font-size: 1rem; }
.figures tbody th { border-bottom-color: #e6e9ec; font-weight: 400; vertical-align: middle; overflow-wrap: anywhere; }
.figures .number { width: 5.9rem; padding-right: 0; }
.figures b { font-size: 1.05rem; }
.figures td:not(:last-child) b { color: #555e69; font-weight: 400; }
.figures small { display: block; color: #555e69; font-size: 0.76rem; }
.bar { position: relative; height: 10px; margin: 0.2rem 0; background: #e6e9ec; }
.bar i { position: absolute; height: 100%; }
.bar .share { background: #56b4e9; }
.bar .interval { top: 4px; height: 2px; background: #1c2127; }
.bar .pin { top: -3px; height: 16px; border-left: 2px solid #d55e00; }
@media screen and (max-width: 760px) {
  html { scroll-padding-bottom: 42vh; }
  body { margin-top: 0.8rem; padding: 0 0.8rem; }
  h1 { font-size: 1.25rem; }
  .explorer { display: block; margin-top: 0.6rem; padding-bottom: 42vh; }
  aside { position: fixed; inset: auto 0 0; z-index: 1; max-height: 40vh; border-radius: 12px 12px 0 0;
    box-shadow: 0 -3px 12px #0003; }
  .control [type=text], .control select { font-size: 16px; }
}
@media print {
  .explorer { display: block; }
  aside { position: static; max-height: none; }
  .controls { columns: 3; }
  :is(.actions, .pinned) button, .control [type=range] { display: none; }
}
`;
