import { expose } from "comlink";
import { Fitter } from "./fitter.ts";

expose(new Fitter());
