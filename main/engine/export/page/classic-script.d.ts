declare module '*?classic-script' {
  const source: string;
  export default source;
}
