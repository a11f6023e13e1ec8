/** What the user's table says about one agent. Whatever it leaves out is drawn as for any other agent. */
export interface GivenPersona {
  /** The label by which a network file names this agent. */
  id?: string;
  name?: string;
  gender?: string;
  age?: number;
  occupation?: string;
  traits?: string[];
  interests?: string[];
  budgetCents?: number;
  superstar?: boolean;
  /** Ids of the products bought before the run, oldest first. */
  history?: string[];
  /** This and the next four are leanings, from 0 to 1. */
  browse?: number;
  search?: number;
  criticise?: number;
  chat?: number;
  post?: number;
}
