/** Data that the model cannot be fitted to. Its message becomes the reason of a failed fit. */
export class Unfittable extends Error {}
