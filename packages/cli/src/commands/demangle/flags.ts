export interface DemangleFlags {
  returnType?: boolean;
}
