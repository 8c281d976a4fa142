interface Props<Value extends string> {
  label: string;
  options: Record<Value, string>;
  value: string;
  onChange(value: Value): void;
  small?: boolean;
}

/** A row of buttons, one of which is chosen. */
export function Segments<Value extends string>({ label, options, value, onChange, small }: Props<Value>) {
  return (
    <fieldset className="segments" aria-label={label} data-small={small}>
      {(Object.keys(options) as Value[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </fieldset>
  );
}
