import type { Behaviour } from "../../actors/behaviour.ts";
import type { Services } from "../../actors/mind.ts";
import { FittedMind } from "../../actors/minds/hybrid/fitted_mind.ts";
import type { Learnt, Lesson } from "../../actors/minds/hybrid/learner.ts";
import { drawPanel } from "../../actors/minds/hybrid/panel.ts";
import { PanelMind } from "../../actors/minds/hybrid/panel_mind.ts";
import type { World } from "../../actors/world.ts";
import { panelSize } from "../../world/settings/panel.ts";
import { type Assignment, Host } from "./host.ts";
import type { Frame } from "./mail.ts";

/**
 * Plays each phase in two halves: the panel, and then, once its answers are learnt, the crowd. No agent sees what
 * another does within a phase, so going first gives the panel no advantage.
 */
export class HybridHost extends Host {
  readonly #panelMind: PanelMind;
  readonly #crowdMind: FittedMind;
  readonly #panel: number[];
  #playCrowd!: () => Promise<Frame[]>;

  constructor(world: World, assignment: Assignment, services: Services) {
    const context = { world, scenario: assignment.scenario, services };
    const panelMind = new PanelMind(context);
    super(world, assignment, panelMind);
    this.#panelMind = panelMind;
    this.#crowdMind = new FittedMind(context);
    this.#panel = drawPanel(this.scenario, this.network);
  }

  protected override play(agents: Int32Array, behaviourOf: (agent: number) => Behaviour): Promise<Frame[]> {
    const panel = new Set(this.#panel.slice(0, panelSize(this.scenario, this.shop.view.round)));
    this.#playCrowd = () => super.play(agents.filter((id) => !panel.has(id)), behaviourOf);
    this.mind = this.#panelMind;
    return super.play(agents.filter((id) => panel.has(id)), behaviourOf);
  }

  takeLessons(): Lesson[] {
    return this.#panelMind.lessons.splice(0);
  }

  /** The crowd's half of the phase that the panel has just played. */
  follow(learnt: Learnt): Promise<Frame[]> {
    this.#crowdMind.adopt(learnt);
    this.mind = this.#crowdMind;
    return this.#playCrowd();
  }
}
