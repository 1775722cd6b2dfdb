// The script of every report. It is small, as the code that draws stays packed until the reader chooses design points.
import { enhanceCharts } from './charts.ts';
import { unpack } from './unpack.ts';

function offerChoice(form: HTMLFormElement, status: Element): void {
  form.hidden = false;
  status.textContent = 'Choose values to draw any design point, or a variable to overlay its values.';
  const start = async (): Promise<void> => {
    status.textContent = 'Drawing…';
    const script = document.createElement('script');
    script.textContent = await unpack('packed-code');
    document.body.append(script);
  };
  const fail = (): void => {
    status.textContent = 'This browser is too old to draw other design points.';
  };
  form.addEventListener('change', () => start().catch(fail), { once: true });
}

enhanceCharts();
const form = document.querySelector<HTMLFormElement>('#chooser form');
if (form?.nextElementSibling) {
  offerChoice(form, form.nextElementSibling);
}
